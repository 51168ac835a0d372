package dev.tarn.pipeline.task;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * When a task is due.
 *
 * @param text an interval, or with a time zone a cron expression
 * @param since when it was set, which is where intervals count from
 */
record Schedule(String text, Optional<String> timeZone, Instant since) {
  private static final Duration SHORTEST = Duration.ofMillis(100);

  /** Throws unless it will ever be due. */
  Schedule checked() {
    Instant unused = times().apply(since);
    return this;
  }

  /** Gives the first due time after another time. */
  UnaryOperator<Instant> times() {
    UnaryOperator<Instant> after =
        timeZone.isPresent()
            ? new CronTimes(
                    text, Settings.startingWith(Map.of("TimeZone", timeZone.get())).timeZone())
                ::after
            : every(Periods.parse("SCHEDULE", text));
    return time -> after.apply(time.isBefore(since) ? since : time);
  }

  private UnaryOperator<Instant> every(Duration interval) {
    if (interval.compareTo(SHORTEST) < 0) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "SCHEDULE must be at least %d ms",
          SHORTEST.toMillis());
    }
    return time ->
        since.plus(interval.multipliedBy(Duration.between(since, time).dividedBy(interval) + 1));
  }
}
