package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Work that must be applied once, however often its transaction is tried. Each try also inserts one
 * key, and whoever holds the lake's lock knows that all earlier tries have ended.
 */
final class Write<T> {
  /** Far longer than any write is tried for, also by a node whose clock is off. */
  private static final Duration KEPT = Duration.ofDays(1);

  private static final int WRITES_PER_SWEEP = 64;

  private final Instant began;
  private final UUID id = UUID.randomUUID();
  private final Function<Sql, T> work;

  /** The result of the last try that got as far as its COMMIT. */
  private Optional<T> unconfirmed = Optional.empty();

  Write(Function<Sql, T> work, Instant began) {
    this.began = began;
    this.work = work;
  }

  T applyOnce(Database database) {
    try {
      return database.repeat(sql -> landed(sql).orElseGet(() -> attempt(sql)));
    } catch (Database.DoubtfulCommit doubt) {
      TarnException cause = TarnException.of(doubt);
      return settle(database, cause).orElseThrow(() -> cause);
    }
  }

  private T attempt(Transaction sql) {
    T result = work.apply(sql);
    sql.append("writes", Sql.micros(began), id.toString());
    if (id.hashCode() % WRITES_PER_SWEEP == 0) {
      sql.defer("DELETE FROM writes WHERE began_at < ?", Sql.micros(began.minus(KEPT)));
    }
    // What can fail does so now, while that leaves no doubt.
    sql.flush();
    unconfirmed = Optional.of(result);
    return result;
  }

  private Optional<T> landed(Sql sql) {
    return unconfirmed.filter(
        unused ->
            sql.number(
                    "SELECT count(*) FROM writes WHERE began_at = ? AND id = ?",
                    Sql.micros(began),
                    id.toString())
                > 0);
  }

  private Optional<T> settle(Database database, TarnException cause) {
    try {
      return database.repeat(this::landed);
    } catch (Database.DoubtfulCommit | TarnException stillFailing) {
      throw new TarnException(
          ErrorCode.OUTCOME_UNKNOWN,
          "it is unknown whether the change was made: %s",
          cause.getMessage());
    }
  }
}
