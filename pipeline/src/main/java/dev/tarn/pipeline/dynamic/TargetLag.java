package dev.tarn.pipeline.dynamic;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import java.time.Duration;
import java.util.Optional;

/**
 * How far a dynamic table may be behind.
 *
 * @param text as it was written
 * @param length absent if it is refreshed only for the tables that read it
 */
record TargetLag(String text, Optional<Duration> length) {

  private static final String DOWNSTREAM = "downstream";

  static TargetLag parse(TokenCursor cursor) {
    cursor.optional("=");
    String text = cursor.accept(DOWNSTREAM) ? DOWNSTREAM : cursor.string();
    if (text.equalsIgnoreCase(DOWNSTREAM)) {
      return new TargetLag(DOWNSTREAM, Optional.empty());
    }
    Duration length = Periods.parse("TARGET_LAG", text);
    if (length.isZero()) {
      throw new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "TARGET_LAG must be longer than 0")
          .withHint("A view is never behind.");
    }
    return new TargetLag(text, Optional.of(length));
  }
}
