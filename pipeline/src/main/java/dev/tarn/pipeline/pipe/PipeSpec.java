package dev.tarn.pipeline.pipe;

import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.copy.StandingCopy;
import java.time.Duration;
import java.util.Optional;

/**
 * What a pipe is stored as.
 *
 * @param timeZone of the times in files that have none
 * @param settle how long a file must stay as it is before it is taken
 * @param retries how often it has been asked to try the files that it set aside
 * @param refreshes how often it has been asked to go through all names at once
 */
record PipeSpec(
    StandingCopy copy,
    String timeZone,
    Duration poll,
    Duration settle,
    long retries,
    long refreshes) {
  /** Of the table that has the name now. */
  Optional<String> tableId(Context context) {
    return context
        .names()
        .find(new Name(copy.table(), -1))
        .map(entry -> Long.toString(entry.id().value()));
  }

  PipeSpec retried() {
    return new PipeSpec(copy, timeZone, poll, settle, retries + 1, refreshes);
  }

  PipeSpec refreshed() {
    return new PipeSpec(copy, timeZone, poll, settle, retries, refreshes + 1);
  }
}
