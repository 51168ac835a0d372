package dev.tarn.catalog.retention;

import dev.tarn.catalog.Sql;
import java.time.Instant;

/**
 * A point in the lake's order of events. Dropping a ref is an event but no commit, so it takes both
 * of the counter's numbers to tell what came before.
 *
 * @param time in lake time, which rises with every event even if the clock does not
 */
public record Moment(long commit, long time) {
  public static final Moment START = new Moment(0, 0);

  /** After all that will ever happen. */
  public static final Moment END = new Moment(Long.MAX_VALUE - 1, Long.MAX_VALUE);

  static Moment now(Sql sql) {
    return sql.first(
            "SELECT last_commit, last_time FROM counter",
            row -> new Moment(row.getLong(1), row.getLong(2)))
        .orElseThrow();
  }

  /** The lake time of a new event. The caller holds the lake's lock. */
  public static long tick(Sql sql, Instant now) {
    long time = Math.max(Sql.micros(now), now(sql).time() + 1);
    sql.defer("UPDATE counter SET last_time = ?", time);
    return time;
  }

  public Moment min(Moment other) {
    return new Moment(Math.min(commit, other.commit), Math.min(time, other.time));
  }

  public Moment max(Moment other) {
    return new Moment(Math.max(commit, other.commit), Math.max(time, other.time));
  }

  public boolean isAtOrBefore(Moment other) {
    return commit <= other.commit && time <= other.time;
  }
}
