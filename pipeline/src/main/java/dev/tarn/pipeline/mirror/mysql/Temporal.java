package dev.tarn.pipeline.mirror.mysql;

import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Reads the log's dates and times, and prints them as the server does. */
final class Temporal {
  private static final int[] MICROS_PER_UNIT = {0, 10_000, 100, 1};
  private static final int MICRO_BITS = 24;
  private static final int ALL_DIGITS = 6;

  private Temporal() {}

  static String date(Bytes row) {
    int packed = row.count(3);
    return date(new StringBuilder(10), packed >> 9, (packed >> 5) & 15, packed & 31).toString();
  }

  /** {@code digits} follow the point. */
  static String datetime(Bytes row, int digits) {
    long whole = row.bigEndian(5) - (1L << 39);
    return packedDatetime((whole << MICRO_BITS) + micros(row, digits), digits);
  }

  /** Of the form in which the server holds one in memory, and in JSON. */
  static String packedDatetime(long packed, int digits) {
    long day = packed >> (MICRO_BITS + 17);
    StringBuilder text =
        date(new StringBuilder(26), (day >> 5) / 13, (day >> 5) % 13, day & 31).append(' ');
    return clock(text, packed & ((1L << (MICRO_BITS + 17)) - 1), digits);
  }

  /** In UTC. */
  static String timestamp(Bytes row, int digits) {
    long seconds = row.bigEndian(4);
    long micros = micros(row, digits);
    if (seconds == 0 && micros == 0) {
      return packedDatetime(0, digits);
    }
    LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    StringBuilder text =
        date(new StringBuilder(26), time.getYear(), time.getMonthValue(), time.getDayOfMonth())
            .append(' ');
    int clock = (time.getHour() << 12) | (time.getMinute() << 6) | time.getSecond();
    return clock(text, ((long) clock << MICRO_BITS) + micros, digits);
  }

  /** The seconds and their fraction are one biased number, so that the bytes sort as times do. */
  static String time(Bytes row, int digits) {
    int fractionBytes = (digits + 1) / 2;
    int fractionBits = 8 * fractionBytes;
    long value = row.bigEndian(3 + fractionBytes) - (1L << (23 + fractionBits));
    long size = Math.abs(value);
    long micros = (size & ((1L << fractionBits) - 1)) * MICROS_PER_UNIT[fractionBytes];
    return packedTime(
        Long.signum(value) * (((size >> fractionBits) << MICRO_BITS) + micros), digits);
  }

  static String packedTime(long packed, int digits) {
    return clock(new StringBuilder(packed < 0 ? "-" : ""), Math.abs(packed), digits);
  }

  private static long micros(Bytes row, int digits) {
    int length = (digits + 1) / 2;
    return row.bigEndian(length) * MICROS_PER_UNIT[length];
  }

  private static StringBuilder date(StringBuilder text, long year, long month, long day) {
    pad(text, year, 4).append('-');
    pad(text, month, 2).append('-');
    return pad(text, day, 2);
  }

  private static String clock(StringBuilder text, long packed, int digits) {
    long whole = packed >> MICRO_BITS;
    pad(text, whole >> 12, 2).append(':');
    pad(text, (whole >> 6) & 63, 2).append(':');
    pad(text, whole & 63, 2);
    if (digits > 0) {
      pad(text.append('.'), packed & ((1 << MICRO_BITS) - 1), ALL_DIGITS);
      text.setLength(text.length() - (ALL_DIGITS - digits));
    }
    return text.toString();
  }

  private static StringBuilder pad(StringBuilder text, long number, int width) {
    String digits = Long.toString(number);
    return text.append("0".repeat(Math.max(0, width - digits.length()))).append(digits);
  }
}
