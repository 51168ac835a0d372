package dev.tarn.pipeline.mirror.changes;

import dev.tarn.pipeline.mirror.source.SourceTable;

/** What happens to one table next. */
sealed interface Step permits Segment, Step.Truncation, Step.Reshaping, Step.Drop {
  /** Its numbers are those of a {@link Segment}'s rows. */
  record Truncation(long seq, long txn) implements Step {}

  record Reshaping(SourceTable shape) implements Step {}

  record Drop() implements Step {}
}
