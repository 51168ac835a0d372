package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;

/**
 * Which of a statement's parameters, or of its columns, travel in binary.
 *
 * @param binary no entry for all text, one for all alike, or else one for each
 */
record Formats(List<Boolean> binary) {
  static final Formats TEXT = new Formats(List.of());

  static Formats read(Message message) {
    return new Formats(message.list(() -> isBinaryCode(message.unsignedInt16())));
  }

  private static boolean isBinaryCode(int code) {
    if (code > 1) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "unsupported format code: %d", code);
    }
    return code == 1;
  }

  boolean areUniform() {
    return binary.size() <= 1;
  }

  void requireFit(int count, String what) {
    if (!areUniform() && binary.size() != count) {
      throw new TarnException(
          ErrorCode.PROTOCOL_VIOLATION,
          "bind message has %d formats but %d %s",
          binary.size(),
          count,
          what);
    }
  }

  boolean isBinary(int index) {
    return !binary.isEmpty() && binary.get(areUniform() ? 0 : index);
  }
}
