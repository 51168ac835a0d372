package dev.tarn.pipeline.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Cron's times, against a walk through every minute and against the calendar. */
class CronTimesTest {
  private static List<String> times(String expression, String zone, String after, int count) {
    CronTimes cron = new CronTimes(expression, ZoneId.of(zone));
    return Stream.iterate(cron.after(Instant.parse(after)), cron::after)
        .limit(count)
        .map(Instant::toString)
        .toList();
  }

  static Stream<Arguments> expressions() {
    return Stream.of(
        matching(
            "20 * * mar,apr,sep,oct *",
            time -> time.getMinute() == 20 && Set.of(3, 4, 9, 10).contains(time.getMonthValue())),
        matching(
            "30 * * * sun",
            time -> time.getMinute() == 30 && time.getDayOfWeek() == DayOfWeek.SUNDAY),
        matching("*/30 2 * * *", time -> time.getMinute() % 30 == 0 && time.getHour() == 2),
        matching(
            "0 12 13 * 5",
            time ->
                isNoon(time)
                    && (time.getDayOfMonth() == 13 || time.getDayOfWeek() == DayOfWeek.FRIDAY)),
        matching("0 12 31 * *", time -> isNoon(time) && time.getDayOfMonth() == 31),
        matching(
            "0 12 * feb,OCT 6-7",
            time ->
                isNoon(time)
                    && Set.of(2, 10).contains(time.getMonthValue())
                    && time.getDayOfWeek().getValue() >= 6),
        matching("0 12 * * 0-2", time -> isNoon(time) && time.getDayOfWeek().getValue() % 7 <= 2));
  }

  private static Arguments matching(String expression, Predicate<ZonedDateTime> test) {
    return Arguments.of(expression, test);
  }

  private static boolean isNoon(ZonedDateTime time) {
    return time.getHour() == 12 && time.getMinute() == 0;
  }

  @ParameterizedTest
  @MethodSource("expressions")
  void givesTheMinutesOfAYearThatMatch(String expression, Predicate<ZonedDateTime> matches) {
    Instant start = Instant.parse("2028-01-01T00:00:00Z");
    // Lord Howe's clocks change by half an hour, and Santiago's at midnight.
    for (String zone : List.of("Europe/Berlin", "Australia/Lord_Howe", "America/Santiago")) {
      List<String> expected =
          LongStream.rangeClosed(1, 366 * 24 * 6)
              .mapToObj(step -> start.plus(Duration.ofMinutes(10 * step)))
              .filter(time -> matches.test(time.atZone(ZoneId.of(zone))))
              .map(Instant::toString)
              .toList();
      assertThat(times(expression, zone, start.toString(), expected.size()))
          .as(zone)
          .isNotEmpty()
          .isEqualTo(expected);
    }
  }

  @Test
  void timesThatTheClockSkipsComeOnceAtTheChange() {
    assertThat(times("15,45 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", 2))
        .containsExactly("2027-03-28T01:00:00Z", "2027-03-29T00:15:00Z");
  }

  @Test
  void aTimeThatTheClockRepeatsComesOnce() {
    assertThat(times("30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", 2))
        .containsExactly("2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z");
    assertThat(times("30 2 * * *", "Europe/Berlin", "2027-10-31T01:10:00Z", 1))
        .containsExactly("2027-11-01T01:30:00Z");
  }

  @Test
  void aLeapDayIsWaitedFor() {
    assertThat(times("0 0 29 2 *", "UTC", "2028-02-28T23:59:59.999Z", 2))
        .containsExactly("2028-02-29T00:00:00Z", "2032-02-29T00:00:00Z");
  }
}
