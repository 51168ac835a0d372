package dev.tarn.engine;

import dev.tarn.catalog.retention.Timing;
import java.time.Clock;
import java.util.function.UnaryOperator;

/**
 * What stands between a lake and the world. Tests put in a clock that they move, and stores that
 * count calls, fail them, or let another node act in between.
 *
 * @param clock tells every time that the lake records or compares. Time-outs, request signatures
 *     and the stamps that Iceberg's library puts into its metadata follow the machine's.
 * @param timing clean-up's grace period, and the term of the readers' lease
 * @param database wraps the metadata database
 * @param storage wraps each store of files. The engine reads a local data file by itself.
 */
public record Wiring(
    Clock clock,
    Timing timing,
    UnaryOperator<dev.tarn.catalog.store.Store> database,
    UnaryOperator<dev.tarn.table.storage.Store> storage) {
  public static final Wiring DIRECT =
      new Wiring(
          Clock.systemUTC(), Timing.DEFAULT, UnaryOperator.identity(), UnaryOperator.identity());

  public Wiring withClock(Clock other) {
    return new Wiring(other, timing, database, storage);
  }

  public Wiring withTiming(Timing other) {
    return new Wiring(clock, other, database, storage);
  }

  public Wiring withDatabase(UnaryOperator<dev.tarn.catalog.store.Store> wrapper) {
    return new Wiring(clock, timing, wrapper, storage);
  }

  public Wiring withStorage(UnaryOperator<dev.tarn.table.storage.Store> wrapper) {
    return new Wiring(clock, timing, database, wrapper);
  }
}
