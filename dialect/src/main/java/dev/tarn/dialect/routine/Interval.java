package dev.tarn.dialect.routine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.DoubleUnaryOperator;

/** PostgreSQL's interval, whose three parts do not convert into each other. */
record Interval(int months, int days, long micros) {
  static final long SECOND = 1_000_000;
  static final long MINUTE = 60 * SECOND;
  static final long HOUR = 60 * MINUTE;
  static final long DAY = 24 * HOUR;
  static final int MONTH_DAYS = 30;

  String duckText() {
    return months + " months " + days + " days " + micros + " microseconds";
  }

  /** As {@code IntervalStyle = postgres} writes it. */
  String postgresText() {
    StringJoiner text = new StringJoiner(" ");
    boolean afterNegative = false;
    int[] amounts = {months / 12, months % 12, days};
    List<String> units = List.of(" year", " mon", " day");
    for (int i = 0; i < amounts.length; i++) {
      if (amounts[i] != 0) {
        text.add(
            (afterNegative && amounts[i] > 0 ? "+" : "")
                + amounts[i]
                + units.get(i)
                + (amounts[i] == 1 ? "" : "s"));
        afterNegative = amounts[i] < 0;
      }
    }
    if (micros != 0 || text.length() == 0) {
      text.add(
          (micros < 0 ? "-" : afterNegative ? "+" : "")
              + DateTimeParser.clock(Math.abs(micros / SECOND), Math.abs(micros % SECOND) * 1000));
    }
    return text.toString();
  }

  /**
   * Multiplies. What is left of a month goes to the days, and what is left of a day to the time.
   */
  Interval scale(DoubleUnaryOperator operation) {
    double exactMonths = operation.applyAsDouble(months);
    double exactDays = operation.applyAsDouble(days);
    double spilledDays = roundToMicros(exactMonths % 1 * MONTH_DAYS);
    double spilledSeconds = roundToMicros((exactDays % 1 + spilledDays % 1) * 86_400);
    double wholeDays =
        (double) ((long) exactDays + (long) spilledDays + (long) (spilledSeconds / 86_400));
    double time =
        Math.rint(operation.applyAsDouble((double) micros) + spilledSeconds % 86_400 * SECOND);
    if (!(Math.abs(exactMonths) <= Integer.MAX_VALUE
        && Math.abs(wholeDays) <= Integer.MAX_VALUE
        && Math.abs(time) < 0x1p63)) {
      throw outOfRange();
    }
    return new Interval((int) exactMonths, (int) wholeDays, (long) time);
  }

  private static double roundToMicros(double value) {
    return Math.rint(value * SECOND) / SECOND;
  }

  Interval justifyHours() {
    long wholeDays = days + micros / DAY;
    long time = micros % DAY;
    int borrow = Long.signum(wholeDays) * Long.signum(time) < 0 ? Long.signum(wholeDays) : 0;
    return of(months, wholeDays - borrow, time + borrow * DAY);
  }

  Interval justifyDays() {
    long wholeMonths = (long) months + days / MONTH_DAYS;
    int rest = days % MONTH_DAYS;
    int borrow = Long.signum(wholeMonths) * Integer.signum(rest) < 0 ? Long.signum(wholeMonths) : 0;
    return of(wholeMonths - borrow, rest + (long) borrow * MONTH_DAYS, micros);
  }

  Interval justify() {
    Interval inDays = of(0, (long) months * MONTH_DAYS + days, micros).justifyHours();
    return inDays.justifyDays();
  }

  /** The difference field by field, as {@code age} counts it. */
  static Interval age(LocalDateTime later, LocalDateTime earlier) {
    if (later.isBefore(earlier)) {
      Interval reversed = age(earlier, later);
      return new Interval(-reversed.months, -reversed.days, -reversed.micros);
    }
    long time = ChronoUnit.MICROS.between(earlier.toLocalTime(), later.toLocalTime());
    int days = later.getDayOfMonth() - earlier.getDayOfMonth() - (time < 0 ? 1 : 0);
    long months = ChronoUnit.MONTHS.between(YearMonth.from(earlier), YearMonth.from(later));
    return days < 0
        ? of(
            months - 1,
            (long) days + earlier.toLocalDate().lengthOfMonth(),
            Math.floorMod(time, DAY))
        : of(months, days, Math.floorMod(time, DAY));
  }

  static Interval of(long months, long days, long micros) {
    if (months != (int) months || days != (int) days) {
      throw outOfRange();
    }
    return new Interval((int) months, (int) days, micros);
  }

  static TarnException outOfRange() {
    return new TarnException(ErrorCode.DATETIME_OUT_OF_RANGE, "interval out of range");
  }
}
