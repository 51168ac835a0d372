package dev.tarn.pipeline.run;

import java.time.Duration;

/** The work of one revision of a pipeline. One thread at a time calls it. */
@FunctionalInterface
public interface Worker extends AutoCloseable {

  /**
   * Does what is due, and returns how long to wait for the next step, unless a call comes first.
   *
   * <p>If it throws, the worker is closed, and a new one tries again after a growing pause. {@link
   * Halt} stops the pipeline instead. Either is shown until a step returns or reports {@link
   * Assignment#recovered}.
   */
  Duration step();

  @Override
  default void close() {}
}
