package dev.tarn.engine;

import dev.tarn.common.ErrorCode;

/** Something that a user should know about a statement that did not fail. */
public record Notice(Severity severity, String sqlState, String message) {
  /** PostgreSQL's levels. */
  public enum Severity {
    NOTICE,
    WARNING
  }

  public static Notice of(String message) {
    return new Notice(Severity.NOTICE, "00000", message);
  }

  public static Notice warning(ErrorCode code, String message) {
    return new Notice(Severity.WARNING, code.sqlState(), message);
  }
}
