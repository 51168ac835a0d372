package dev.tarn.pipeline.run;

import dev.tarn.common.TarnException;

/** A failure that no retry can mend. The pipeline stops until it is altered or resumed. */
public final class Halt extends RuntimeException {

  private static final long serialVersionUID = 1L;

  private final TarnException reason;

  /** The reason's message is the cause, and its hint the remedy. */
  public Halt(TarnException reason) {
    super(reason.getMessage(), reason);
    this.reason = reason;
  }

  public TarnException reason() {
    return reason;
  }
}
