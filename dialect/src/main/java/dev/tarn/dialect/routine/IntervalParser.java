package dev.tarn.dialect.routine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads an interval in PostgreSQL's, the SQL standard's or ISO 8601's form. */
final class IntervalParser {
  private static final String AMOUNT = "([0-9]{1,20}(?:\\.[0-9]{0,20})?|\\.[0-9]{1,20})";
  private static final Pattern PART =
      Pattern.compile(
          "[\\s,]*([+-]?)\\s*(?:([0-9]{1,12}):([0-9]{1,2})(?::"
              + AMOUNT
              + ")?|([0-9]{1,9})-([0-9]{1,2})|"
              + AMOUNT
              + "\\s*([a-z]*))");
  private static final Pattern ISO_PART = Pattern.compile("(t?)(-?)" + AMOUNT + "([ymwdhs])");

  private final String text;
  private BigDecimal months = BigDecimal.ZERO;
  private BigDecimal days = BigDecimal.ZERO;
  private BigDecimal micros = BigDecimal.ZERO;

  private IntervalParser(String text) {
    this.text = text;
  }

  static Interval parse(String text) {
    IntervalParser parser = new IntervalParser(text);
    String body = text.trim().toLowerCase(Locale.ROOT);
    boolean ago = body.endsWith(" ago");
    if (body.startsWith("p")) {
      parser.readIso(body.substring(1));
    } else {
      parser.read(
          body.substring(body.startsWith("@") ? 1 : 0, body.length() - (ago ? 4 : 0)).trim());
    }
    try {
      int sign = ago ? -1 : 1;
      return new Interval(
          sign * parser.months.intValueExact(),
          sign * parser.days.intValueExact(),
          sign * parser.micros.setScale(0, RoundingMode.HALF_EVEN).longValueExact());
    } catch (ArithmeticException overflow) {
      throw Interval.outOfRange().causedBy(overflow);
    }
  }

  private void read(String body) {
    Matcher part = PART.matcher(body);
    do {
      if (!part.lookingAt()) {
        throw invalid();
      }
      String sign = part.group(1);
      if (part.group(2) != null) {
        if (Integer.parseInt(part.group(3)) > 59) {
          throw Interval.outOfRange();
        }
        add(sign + part.group(2), "h");
        add(sign + part.group(3), "min");
        add(sign + Objects.requireNonNullElse(part.group(4), "0"), "s");
      } else if (part.group(5) != null) {
        add(sign + part.group(5), "y");
        add(sign + part.group(6), "mon");
      } else {
        // A number without a unit is days before a time of day, and else seconds.
        String unitless =
            part.end() == body.length() ? "s" : body.indexOf(':', part.end()) > 0 ? "d" : "";
        add(sign + part.group(7), part.group(8).isEmpty() ? unitless : part.group(8));
      }
      part.region(part.end(), body.length());
    } while (part.regionStart() < body.length());
  }

  private void readIso(String body) {
    Matcher part = ISO_PART.matcher(body);
    boolean inTime = false;
    do {
      if (!part.lookingAt()) {
        throw invalid();
      }
      inTime |= !part.group(1).isEmpty();
      add(
          part.group(2) + part.group(3),
          part.group(4).equals("m") && !inTime ? "mon" : part.group(4));
      part.region(part.end(), body.length());
    } while (part.regionStart() < body.length());
  }

  private void add(String number, String unit) {
    BigDecimal amount = new BigDecimal(number);
    switch (unit) {
      case "us", "usec", "usecs", "microsecond", "microseconds" -> addTime(amount, 1);
      case "ms", "msec", "msecs", "millisecond", "milliseconds" -> addTime(amount, 1000);
      case "s", "sec", "secs", "second", "seconds" -> addTime(amount, Interval.SECOND);
      case "m", "min", "mins", "minute", "minutes" -> addTime(amount, Interval.MINUTE);
      case "h", "hr", "hrs", "hour", "hours" -> addTime(amount, Interval.HOUR);
      case "d", "day", "days" -> addDays(amount, 1);
      case "w", "week", "weeks" -> addDays(amount, 7);
      case "mon", "mons", "month", "months" -> {
        months = months.add(amount.setScale(0, RoundingMode.DOWN));
        addDays(amount.remainder(BigDecimal.ONE), Interval.MONTH_DAYS);
      }
      case "quarter", "quarters" -> addMonths(amount, 3);
      case "y", "yr", "yrs", "year", "years" -> addMonths(amount, 12);
      case "dec", "decade", "decades" -> addMonths(amount, 120);
      case "c", "century", "centuries" -> addMonths(amount, 1200);
      case "mil", "millennium", "millennia", "millenniums" -> addMonths(amount, 12_000);
      default -> throw invalid();
    }
  }

  private void addMonths(BigDecimal amount, int each) {
    months =
        months.add(amount.multiply(BigDecimal.valueOf(each)).setScale(0, RoundingMode.HALF_EVEN));
  }

  private void addDays(BigDecimal amount, int each) {
    BigDecimal total = amount.multiply(BigDecimal.valueOf(each));
    days = days.add(total.setScale(0, RoundingMode.DOWN));
    addTime(total.remainder(BigDecimal.ONE), Interval.DAY);
  }

  private void addTime(BigDecimal amount, long each) {
    micros = micros.add(amount.multiply(BigDecimal.valueOf(each)));
  }

  private TarnException invalid() {
    return new TarnException(
        ErrorCode.INVALID_DATETIME, "invalid input syntax for type interval: \"%s\"", text);
  }
}
