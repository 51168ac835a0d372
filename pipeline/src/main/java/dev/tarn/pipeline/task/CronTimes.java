package dev.tarn.pipeline.task;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;

/**
 * The times of a cron expression in a zone. The library only matches readings of the wall clock,
 * since its own handling of daylight saving time skips some times and repeats others.
 */
final class CronTimes {
  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));

  private final String expression;
  private final ExecutionTime times;
  private final ZoneId zone;
  private final boolean atFixedTimes;

  CronTimes(String expression, ZoneId zone) {
    this.expression = expression;
    this.zone = zone;
    String[] fields = expression.strip().split("\\s+", -1);
    try {
      this.times = ExecutionTime.forCron(PARSER.parse(String.join(" ", fields)).validate());
    } catch (RuntimeException malformed) {
      throw invalid("is not valid").causedBy(malformed);
    }
    this.atFixedTimes = !fields[0].startsWith("*") && !fields[1].startsWith("*");
  }

  /** The first time after this one. Throws if there is none. */
  Instant after(Instant time) {
    return atFixedTimes ? onceEach(time) : asTheClockShows(time);
  }

  /** A time that the clock skips comes at the change, and one that it repeats only at first. */
  private Instant onceEach(Instant after) {
    for (LocalDateTime wall = next(LocalDateTime.ofInstant(after, zone)); ; wall = next(wall)) {
      ZoneOffsetTransition change = zone.getRules().getTransition(wall);
      Instant time =
          change != null && change.isGap() ? change.getInstant() : wall.atZone(zone).toInstant();
      if (time.isAfter(after)) {
        return time;
      }
    }
  }

  private Instant asTheClockShows(Instant after) {
    ZoneOffset offset = zone.getRules().getOffset(after);
    Instant time = next(LocalDateTime.ofInstant(after, offset)).toInstant(offset);
    for (ZoneOffsetTransition change = zone.getRules().nextTransition(after);
        change != null && !time.isBefore(change.getInstant());
        change = zone.getRules().nextTransition(change.getInstant())) {
      time = next(change.getDateTimeAfter().minusSeconds(1)).toInstant(change.getOffsetAfter());
    }
    return time;
  }

  private LocalDateTime next(LocalDateTime wall) {
    return times
        .nextExecution(wall.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC))
        .orElseThrow(() -> invalid("names no date that exists"))
        .toLocalDateTime();
  }

  private TarnException invalid(String why) {
    return new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE, "the cron expression \"%s\" %s", expression, why)
        .withHint(
            "Its five fields are minute, hour, day of month, month and day of week, as in '30 2 * * mon-fri'.");
  }
}
