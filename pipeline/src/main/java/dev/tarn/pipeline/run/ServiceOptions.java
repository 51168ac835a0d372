package dev.tarn.pipeline.run;

import java.time.Duration;

/**
 * How a node runs pipelines.
 *
 * @param threads how many pipes may be at work at once, and as many tasks and dynamic tables
 * @param term how long after a node's last sign of life another takes over its pipelines
 */
public record ServiceOptions(int threads, Duration term) {
  public static final ServiceOptions DEFAULT = new ServiceOptions(4, Duration.ofSeconds(10));
}
