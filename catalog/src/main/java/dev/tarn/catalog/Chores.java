package dev.tarn.catalog;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Upkeep's list of work. Commits add to it, so a table that nobody changes costs nothing. A chore
 * stays until it is settled, and so outlives the node that was working on it.
 */
public final class Chores {
  // A table that keeps changing must not cut short the pause after a failure.
  private static final String ASK =
      """
      ON CONFLICT (branch_id, object_id, lane) DO UPDATE SET
        commit_id = CASE WHEN excluded.commit_id > chores.commit_id THEN excluded.commit_id ELSE chores.commit_id END,
        due_at = CASE WHEN chores.failures = 0 AND excluded.due_at < chores.due_at THEN excluded.due_at ELSE chores.due_at END""";
  private static final String ONE = " WHERE branch_id = ? AND object_id = ? AND lane = ?";

  private final Database database;
  private final Clock clock;

  Chores(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  /** Asks, in a commit's own transaction, for a look at a table that the commit changed. */
  static void note(Sql sql, BranchId branch, ObjectId table, CommitId commit, Instant time) {
    // Commits' times always increase, and so may run a little ahead of the clock.
    ask(sql, Chore.Lane.FLUSH, branch, table, commit, time.minusSeconds(1));
  }

  private static void ask(
      Sql sql, Chore.Lane lane, BranchId branch, ObjectId table, CommitId commit, Instant time) {
    sql.appendOr(
        ASK,
        "chores",
        branch.value(),
        table.value(),
        lane.name(),
        commit.value(),
        Sql.micros(time),
        0);
  }

  /**
   * The lane's chores whose time has come and that nobody is at, those that have waited longest
   * first.
   */
  public List<Chore> due(Chore.Lane lane, int limit) {
    long now = Sql.micros(clock.instant());
    return database
        .reader()
        .list(
            "SELECT * FROM chores c WHERE lane = ? AND due_at <= ? AND NOT EXISTS (SELECT 1 FROM leases"
                + " WHERE name = lower(c.lane) || '/' || c.branch_id || '/' || c.object_id AND expires_at > ?)"
                + " ORDER BY due_at LIMIT "
                + limit,
            Chores::read,
            lane.name(),
            now,
            now);
  }

  /** Some of the lane's chores that are put off, but not by a failure. */
  public List<Chore> postponed(Chore.Lane lane, int limit) {
    return database
        .reader()
        .list(
            "SELECT * FROM chores WHERE lane = ? AND due_at > ? AND failures = 0 ORDER BY due_at LIMIT "
                + limit,
            Chores::read,
            lane.name(),
            Sql.micros(clock.instant()));
  }

  public Optional<Chore> find(Chore.Lane lane, BranchId branch, ObjectId table) {
    return database
        .reader()
        .first(
            "SELECT * FROM chores" + ONE, Chores::read, branch.value(), table.value(), lane.name());
  }

  /** When the lake last had a commit, on any branch. */
  public Instant lastCommitAt() {
    return Sql.instant(database.reader().number("SELECT last_time FROM counter"));
  }

  /** The commit at which a branch left its parent. The first branch has none. */
  public Optional<CommitId> forkOf(BranchId branch) {
    return database
        .reader()
        .first(
            "SELECT fork_commit FROM branches WHERE id = ? AND fork_commit IS NOT NULL",
            row -> new CommitId(row.getLong(1)),
            branch.value());
  }

  /** Makes the edits in one transaction. They may be asked for several times. */
  public void settle(Consumer<Settlement> edits) {
    database.write(
        sql -> {
          edits.accept(new Settlement(sql));
          return true;
        });
  }

  /** What can become of chores. A commit that came after a chore was read keeps it due. */
  public static final class Settlement {
    private final Sql sql;

    private Settlement(Sql sql) {
      this.sql = sql;
    }

    /** Nothing is left to do until the table changes again. */
    public void finish(Chore chore) {
      forgive(chore);
      sql.defer(
          "DELETE FROM chores" + ONE + " AND commit_id = ?",
          chore.branch().value(),
          chore.table().value(),
          chore.lane().name(),
          chore.commit().value());
    }

    private void forgive(Chore chore) {
      if (chore.failures() > 0) {
        requeue(chore, chore.dueAt(), 0);
      }
    }

    /** Nothing is left to do until then, or until the table changes again. */
    public void postpone(Chore chore, Instant until) {
      forgive(chore);
      sql.defer(
          "UPDATE chores SET due_at = ?" + ONE + " AND commit_id = ?",
          Sql.micros(until),
          chore.branch().value(),
          chore.table().value(),
          chore.lane().name(),
          chore.commit().value());
    }

    /**
     * Whatever happens to the table, the chore comes up then. Without failures, a commit may bring
     * that forward.
     */
    public void requeue(Chore chore, Instant at, int failures) {
      sql.defer(
          "UPDATE chores SET due_at = ?, failures = ?" + ONE,
          Sql.micros(at),
          failures,
          chore.branch().value(),
          chore.table().value(),
          chore.lane().name());
    }

    /** Asks a lane to look at the chore's table, as of a commit, by then at the latest. */
    public void handOver(Chore chore, Chore.Lane lane, CommitId commit, Instant at) {
      ask(sql, lane, chore.branch(), chore.table(), commit, at);
    }

    /** Returns false if another had taken the lease over. */
    public boolean release(Leases.Lease lease) {
      return Leases.release(sql, lease);
    }

    public void record(Run run) {
      Runs.add(sql, run);
    }
  }

  private static Chore read(ResultSet row) throws SQLException {
    return new Chore(
        new BranchId(row.getLong("branch_id")),
        new ObjectId(row.getLong("object_id")),
        Chore.Lane.valueOf(row.getString("lane")),
        new CommitId(row.getLong("commit_id")),
        Sql.instant(row.getLong("due_at")),
        row.getInt("failures"));
  }
}
