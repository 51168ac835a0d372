package dev.tarn.catalog.backup;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** Background work that waits for the operator, on every node. */
public record Suspensions(Database database, Clock clock) {
  /** What can wait. */
  public enum Work {
    /** With all other upkeep, and with backups to the warehouse. */
    CLEANUP,
    PIPELINES;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One that stands. */
  public record Suspension(Work work, Instant since, String reason) {
    public String describe() {
      return (work == Work.CLEANUP
              ? "clean-up, upkeep and backups to the warehouse are"
              : "pipelines are")
          + " suspended, since "
          + reason;
    }

    public String remedy() {
      return "ALTER SYSTEM RESUME " + work.name() + " ends that.";
    }
  }

  public List<Suspension> all() {
    return database
        .reader()
        .list(
            "SELECT * FROM suspensions ORDER BY work",
            row ->
                new Suspension(
                    Work.valueOf(row.getString("work")),
                    Sql.instant(row.getLong("since")),
                    row.getString("reason")));
  }

  public boolean has(Work work) {
    return all().stream().anyMatch(suspension -> suspension.work() == work);
  }

  /** Throws while no file of the warehouse may be deleted. */
  public void requireCleanup() {
    for (Suspension suspension : all()) {
      if (suspension.work() == Work.CLEANUP) {
        throw new TarnException(ErrorCode.WRONG_STATE, "%s", suspension.describe())
            .withHint("%s", suspension.remedy());
      }
    }
  }

  /** One that stands keeps its reason. */
  public void suspend(Work work, String reason) {
    int unused =
        database.write(
            sql -> {
              suspend(sql, work, clock.instant(), reason);
              return announce(sql);
            });
  }

  static void suspend(Sql sql, Work work, Instant now, String reason) {
    sql.appendIfAbsent("suspensions", work.name(), Sql.micros(now), reason);
  }

  public void resume(Work work) {
    int unused =
        database.write(
            sql -> {
              sql.defer("DELETE FROM suspensions WHERE work = ?", work.name());
              return announce(sql);
            });
  }

  /** Nodes watch the rules for a change of their pipelines. */
  private static int announce(Sql sql) {
    return sql.update("UPDATE rules SET version = version + 1");
  }
}
