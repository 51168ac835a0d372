package dev.tarn.catalog.store;

import dev.tarn.common.ErrorCode;

/** A failure of the database in plain words, and whether trying again can help. */
public record Fault(Kind kind, ErrorCode code, String reason) {
  /** What to do about a fault. */
  public enum Kind {
    /** The connection is lost or cannot be made. A new one may work. */
    UNREACHABLE,
    /** Another transaction stood in the way. */
    BUSY,
    /** It would fail the same way again. */
    FINAL
  }

  static Fault unreachable(String reason) {
    return new Fault(Kind.UNREACHABLE, ErrorCode.CONNECTION_FAILURE, reason);
  }

  static Fault busy() {
    return new Fault(Kind.BUSY, ErrorCode.OBJECT_IN_USE, "another process keeps it locked");
  }

  static Fault of(ErrorCode code, String reason) {
    return new Fault(Kind.FINAL, code, reason);
  }
}
