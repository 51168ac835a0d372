package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * A large table of which scattered rows are changed, on any branch. It keeps count of what the
 * table must hold on main.
 */
final class Accounts {
  static final long CHANGED = 1000;

  /** Reads every value. */
  static final String SCAN =
      "SELECT sum(id), sum(length(name)), sum(balance), sum(opened_on - DATE '2020-01-01') FROM ";

  /** Leaves room for a hundred changes that share no row. */
  private static final long LEAST_ROWS = 100 * CHANGED;

  private final Database tarn;
  private final String table;
  private final long rows;
  private long changes;
  private long raised;
  private long raisedByIds;

  /** A branch on which each row whose id leaves the remainder was raised by it. */
  record Work(String branch, long remainder) {}

  Accounts(Database tarn, String table, long rows, boolean keyed) throws SQLException {
    this.tarn = tarn;
    this.table = table;
    this.rows = Math.max(LEAST_ROWS, rows - rows % CHANGED);
    tarn.execute(
        Finding.format(
            "CREATE TABLE %s (id bigint%s, name text, balance bigint, opened_on date) WITH (auto_maintenance = false)",
            table, keyed ? " PRIMARY KEY" : ""));
    tarn.execute(
        Finding.format(
            "INSERT INTO %s SELECT n, 'name ' || n, n %% 1000, DATE '2020-01-01' + (n %% 2000)::int FROM generate_series(0, %d) AS t (n)",
            table, this.rows - 1));
  }

  static String describe(boolean keyed) {
    return keyed ? "with a primary key" : "without a key";
  }

  long rows() {
    return rows;
  }

  Work changeOnNewBranch() throws SQLException {
    String branch = table + "_" + changes;
    tarn.execute("CREATE BRANCH " + branch);
    tarn.execute("USE BRANCH " + branch);
    long remainder = raise();
    tarn.execute("USE BRANCH main");
    return new Work(branch, remainder);
  }

  void changeOnMain() throws SQLException {
    count(raise());
  }

  /** Times the merge alone, and then checks the table. */
  Duration merge(Work work) throws IOException, SQLException {
    Duration took = Race.time(() -> tarn.execute("MERGE BRANCH " + work.branch() + " INTO main"));
    count(work.remainder());
    tarn.query(
            "SELECT count(*), sum(id), sum(balance - id % 1000), sum(id * (balance - id % 1000)) FROM "
                + table)
        .requireSameAs(
            new Answer(List.of(List.of(rows, rows * (rows - 1) / 2, raised, raisedByIds))),
            "the merged table");
    return took;
  }

  private long raise() throws SQLException {
    long remainder = ++changes;
    long updated =
        tarn.execute(
            Finding.format(
                "UPDATE %s SET balance = balance + %d WHERE id %% %d = %2$d",
                table, remainder, stride()));
    if (updated != CHANGED) {
      throw new IllegalStateException(
          "an update changed " + updated + " rows instead of " + CHANGED);
    }
    return remainder;
  }

  private void count(long remainder) {
    raised += remainder * CHANGED;
    raisedByIds += remainder * (remainder * CHANGED + stride() * CHANGED * (CHANGED - 1) / 2);
  }

  private long stride() {
    return rows / CHANGED;
  }
}
