package dev.tarn.catalog;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Which tables other engines may be about to commit to. Such a commit builds on the snapshot that
 * its engine loaded, and a compaction in between would fail it. So compaction waits a while.
 */
public final class Visits {
  /** How long one visit holds compaction off. */
  public static final Duration QUIET = Duration.ofMinutes(2);

  /** After this long, upkeep has the table for {@link #QUIET}, whoever comes. */
  private static final Duration LONGEST = Duration.ofMinutes(10);

  private final Database database;
  private final Clock clock;

  Visits(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  public void note(BranchId branch, ObjectId table) {
    database.write(
        sql -> {
          note(sql, branch, table);
          return true;
        });
  }

  /** As {@link #note}, in a commit's own transaction. */
  public Attachment ofCommit(BranchId branch, ObjectId table) {
    return (sql, commit) -> note(sql, branch, table);
  }

  private void note(Sql sql, BranchId branch, ObjectId table) {
    Instant now = clock.instant();
    sql.defer("DELETE FROM visits WHERE last_at < ?", Sql.micros(now.minus(QUIET.multipliedBy(2))));
    sql.defer(
        """
        INSERT INTO visits VALUES (?, ?, ?, ?) ON CONFLICT (branch_id, object_id) DO UPDATE SET
          first_at = CASE WHEN visits.first_at <= ? THEN excluded.first_at ELSE visits.first_at END,
          last_at = excluded.last_at
        """,
        branch.value(),
        table.value(),
        Sql.micros(now),
        Sql.micros(now),
        Sql.micros(now.minus(LONGEST).minus(QUIET)));
  }

  /**
   * The time before which background work should make no snapshot of the table, if it is still to
   * come.
   */
  public Optional<Instant> quietUntil(BranchId branch, ObjectId table) {
    return database
        .reader()
        .first(
            "SELECT first_at, last_at FROM visits WHERE branch_id = ? AND object_id = ?",
            row ->
                Collections.min(
                    List.of(
                        Sql.instant(row.getLong(1)).plus(LONGEST),
                        Sql.instant(row.getLong(2)).plus(QUIET))),
            branch.value(),
            table.value())
        .filter(clock.instant()::isBefore);
  }
}
