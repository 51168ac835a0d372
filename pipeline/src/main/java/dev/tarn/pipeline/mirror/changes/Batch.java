package dev.tarn.pipeline.mirror.changes;

import dev.tarn.catalog.ObjectId;
import dev.tarn.pipeline.mirror.state.Mark;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whole transactions of the source, which one commit of the lake will hold. */
public final class Batch implements AutoCloseable {
  private final Map<ObjectId, List<Step>> steps;
  private final Spill times;
  private final Mark mark;
  private final Instant oldest;

  /**
   * Takes over the files.
   *
   * @param times each transaction's number, and the microsecond of its commit
   * @param oldest when the first of them was committed
   */
  Batch(Map<ObjectId, List<Step>> steps, Spill times, Mark mark, Instant oldest) {
    this.steps = steps;
    this.times = times;
    this.mark = mark;
    this.oldest = oldest;
  }

  /** Every table that it changes. One whose copy is to become visible may have no steps. */
  Map<ObjectId, List<Step>> steps() {
    return steps;
  }

  /** SQL for the columns {@code txn} and {@code micros}. */
  String times() {
    return times.sql(List.of("txn: 'BIGINT'", "micros: 'BIGINT'"), 0);
  }

  /** Where the mirror stands if it commits the batch now. */
  Mark markAt(Instant now) {
    Duration delay = oldest.isBefore(now) ? Duration.between(oldest, now) : Duration.ZERO;
    return new Mark(mark.position(), mark.changes(), mark.asOf(), Optional.of(delay));
  }

  @Override
  public void close() {
    times.delete();
    steps.values().stream().flatMap(Lane::spills).forEach(Spill::delete);
  }
}
