package dev.tarn.catalog.retention;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import java.time.Clock;
import java.time.Instant;

/**
 * All nodes' leases, as they are stored. One that has gone silent is first doubted, which its next
 * renewal undoes, and only later ended. So one jump of a clock ends none.
 */
record ReaderRows(Database database, Clock clock, Timing timing) {
  static final String PROOF = "SELECT last_erasure FROM readers, counter WHERE id = ?";
  private static final String STAMPED_AHEAD = "coalesce(doubted_at, renewed_at) > ?";

  /** Leases the present, and returns that moment. */
  Moment add(String id) {
    return database.write(
        sql -> {
          long now = doubtTheSilent(sql);
          Moment moment = Moment.now(sql);
          sql.append("readers", id, moment.commit(), moment.time(), now, null);
          return moment;
        });
  }

  /** Returns false if the lease has been ended. */
  boolean renew(String id, Moment oldest) {
    return database.write(
        sql ->
            sql.update(
                    "UPDATE readers SET commit_id = ?, lake_time = ?, renewed_at = ?, doubted_at = NULL WHERE id = ?",
                    oldest.commit(),
                    oldest.time(),
                    doubtTheSilent(sql),
                    id)
                > 0);
  }

  /** Returns the time. */
  private long doubtTheSilent(Sql sql) {
    Instant now = clock.instant();
    sql.defer(
        "UPDATE readers SET doubted_at = ? WHERE doubted_at IS NULL AND renewed_at < ?",
        Sql.micros(now),
        Sql.micros(now.minus(timing.lease())));
    return Sql.micros(now);
  }

  void endLapsed() {
    Instant now = clock.instant();
    long before = Sql.micros(now.minus(timing.doubt()));
    long future = Sql.micros(now.plus(timing.lease()));
    if (database
            .reader()
            .number(
                "SELECT count(*) FROM readers WHERE doubted_at < ? OR " + STAMPED_AHEAD,
                before,
                future)
        > 0) {
      database.write(
          sql -> {
            sql.defer("DELETE FROM readers WHERE doubted_at < ?", before);
            // A clock that was ahead must not keep a dead node's lease until its time comes.
            return sql.update(
                "UPDATE readers SET doubted_at = ? WHERE " + STAMPED_AHEAD,
                Sql.micros(now),
                future);
          });
    }
  }

  /** The oldest moment of the other leases that {@link #endLapsed} would leave. */
  Moment oldestBeside(String id) {
    return oldest(
        database.reader(),
        " WHERE id <> ? AND (doubted_at IS NULL OR doubted_at >= ?)",
        id,
        Sql.micros(clock.instant().minus(timing.doubt())));
  }

  /** The oldest moment that any node has leased. */
  static Moment oldest(Sql sql) {
    return oldest(sql, "");
  }

  private static Moment oldest(Sql sql, String where, Object... parameters) {
    return sql
        .list(
            "SELECT commit_id, lake_time FROM readers" + where,
            row -> new Moment(row.getLong(1), row.getLong(2)),
            parameters)
        .stream()
        .reduce(Moment.END, Moment::min);
  }

  /** Gives a lease up, if the database answers at once. */
  void remove(String id) {
    database.tryOnce("DELETE FROM readers WHERE id = ?", id);
  }
}
