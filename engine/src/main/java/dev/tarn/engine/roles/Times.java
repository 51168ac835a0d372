package dev.tarn.engine.roles;

import dev.tarn.dialect.token.Fragment;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Reads the times at which passwords and tokens end. */
final class Times {
  private Times() {}

  /** Absent for infinity. */
  static Optional<Instant> at(Context context, String timestamp) {
    return evaluate(context, Fragment.of("CAST(").string(timestamp).sql("AS timestamptz)"));
  }

  static Optional<Instant> after(Context context, String interval) {
    return evaluate(
        context, Fragment.of("statement_timestamp() + CAST(").string(interval).sql("AS interval)"));
  }

  private static Optional<Instant> evaluate(Context context, Fragment time) {
    try (Pipeline pipeline = new Pipeline(context)) {
      return pipeline
          .evaluate(
              pipeline.bind(Fragment.of("SELECT").add(time.tokens()).tokens()),
              value ->
                  "CASE WHEN %1$s < TIMESTAMPTZ '1970-01-01 00:00:00+00' THEN 0 ELSE epoch_us(%1$s) END"
                      .formatted(value))
          .text()
          .map(micros -> Instant.EPOCH.plus(Long.parseLong(micros), ChronoUnit.MICROS));
    }
  }
}
