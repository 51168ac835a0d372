package dev.tarn.catalog.pipeline;

import java.time.Instant;
import java.util.Optional;

/**
 * Why one revision of a pipeline does not get on.
 *
 * @param retryAt absent if it has stopped, and waits to be altered or resumed
 */
public record Setback(
    long revision,
    Instant since,
    Optional<Instant> retryAt,
    String sqlState,
    String cause,
    Optional<String> remedy) {

  /** The cause, followed by the remedy. */
  public String text() {
    return remedy.map(way -> cause + (cause.endsWith(".") ? " " : ". ") + way).orElse(cause);
  }
}
