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
  private final Map<ObjectId, Part> parts;
  private final Mark mark;
  private final Instant oldest;

  /**
   * One table's share. A table whose copy is to become visible may have no steps.
   *
   * @param times each transaction's number, and the microsecond of its commit
   */
  record Part(List<Step> steps, Spill times) {
    /** SQL for the columns {@code txn} and {@code micros}. */
    String timesSql() {
      return times.sql(List.of("txn: 'BIGINT'", "micros: 'BIGINT'"), 0);
    }
  }

  /** Takes over the files. The first of the transactions was committed at {@code oldest}. */
  Batch(Map<ObjectId, Part> parts, Mark mark, Instant oldest) {
    this.parts = parts;
    this.mark = mark;
    this.oldest = oldest;
  }

  Map<ObjectId, Part> parts() {
    return parts;
  }

  /** Where the mirror stands if it commits the batch now. */
  Mark markAt(Instant now) {
    Duration delay = oldest.isBefore(now) ? Duration.between(oldest, now) : Duration.ZERO;
    return new Mark(mark.position(), mark.changes(), mark.asOf(), Optional.of(delay));
  }

  @Override
  public void close() {
    for (Part part : parts.values()) {
      part.times().delete();
      Lane.spills(part.steps()).forEach(Spill::delete);
    }
  }
}
