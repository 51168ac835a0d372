package dev.tarn.rest.simulation;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Arrays;
import java.util.List;

/**
 * How a statement or request ended.
 *
 * @param code a SQLSTATE or an HTTP status; empty for success
 * @param text the command tag, the body, or the error's message
 */
record Reply(String code, String text, List<String> rows) {
  static final String INJECTED = "an injected fault";
  static final String CONFLICT = "40001";
  static final String EXPIRED = "22023";

  static Reply of(TarnException failure) {
    String origin =
        failure.code() == ErrorCode.INTERNAL && failure.getCause() != null
            ? " " + Arrays.stream(failure.getCause().getStackTrace()).limit(8).toList()
            : "";
    return new Reply(failure.code().sqlState(), failure.getMessage() + origin, List.of());
  }

  boolean failed() {
    return !code.isEmpty();
  }

  /** Whether it leaves open if the work was done. Iceberg's clients take every 5xx so. */
  boolean isInDoubt() {
    return code.equals(ErrorCode.OUTCOME_UNKNOWN.sqlState()) || code.matches("5\\d\\d");
  }

  /** Fails the test unless the work succeeded. */
  Reply succeeded() {
    if (failed()) {
      throw new AssertionError("it failed with " + this);
    }
    return this;
  }

  @Override
  public String toString() {
    return failed() ? "ERROR " + code + " " + text : text.substring(0, Math.min(40, text.length()));
  }
}
