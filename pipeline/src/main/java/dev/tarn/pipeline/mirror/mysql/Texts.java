package dev.tarn.pipeline.mirror.mysql;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** The forms that the values of a copy and of the log both pass through, and so have in common. */
final class Texts {
  private static final String ZERO_DATE = "0000-00-00";

  private Texts() {}

  /**
   * Of a date, with or without a time. The zero date comes before all others and is not NULL, as
   * {@code -infinity} does and is. Other impossible dates are left for the mirror to stop at.
   */
  static String moment(String text) {
    return text.startsWith(ZERO_DATE)
            && text.chars().noneMatch(digit -> digit >= '1' && digit <= '9')
        ? "-infinity"
        : text;
  }

  static String instant(String utc) {
    return utc.startsWith(ZERO_DATE) ? moment(utc) : utc + "+00";
  }

  static String bytes(byte[] bytes) {
    return "\\x" + HexFormat.of().formatHex(bytes);
  }

  static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }

  /** An address of 4 or 16 bytes, as MariaDB prints it. */
  static String address(byte[] bytes) {
    if (bytes.length == 4) {
      return IntStream.range(0, 4)
          .mapToObj(i -> Integer.toString(bytes[i] & 0xFF))
          .collect(joining("."));
    }
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    List<String> groups =
        IntStream.range(0, 8).mapToObj(i -> Integer.toHexString(buffer.getChar(2 * i))).toList();
    int gap = 0;
    int length = 0;
    for (int start = 0; start < groups.size(); start++) {
      int zeros = (int) groups.stream().skip(start).takeWhile("0"::equals).count();
      if (zeros > length) {
        gap = start;
        length = zeros;
      }
    }
    if (gap == 0 && (length == 6 || (length == 5 && groups.get(5).equals("ffff")))) {
      return (length == 6 ? "::" : "::ffff:") + address(Arrays.copyOfRange(bytes, 12, 16));
    }
    return length == 0
        ? String.join(":", groups)
        : String.join(":", groups.subList(0, gap))
            + "::"
            + String.join(":", groups.subList(gap + length, 8));
  }
}
