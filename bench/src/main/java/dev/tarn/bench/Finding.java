package dev.tarn.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;

/**
 * What a benchmark found, as the cells of its row.
 *
 * @param method how it was measured, in a sentence or two
 */
record Finding(
    String work,
    String tarn,
    String peer,
    String ratio,
    String target,
    boolean met,
    String method) {
  static Finding of(
      String work, Race.Medians medians, String peerName, double limit, String method) {
    double ratio = medians.ratio();
    return new Finding(
        work,
        time(medians.tarn()),
        time(medians.peer()) + " (" + peerName + ")",
        format("%.2f×", ratio),
        "≤ " + BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString() + "×",
        ratio <= limit,
        method);
  }

  static String time(Duration duration) {
    double milliseconds = duration.toNanos() / 1e6;
    return milliseconds >= 1000
        ? format("%.2f s", milliseconds / 1000)
        : format(
            milliseconds >= 100 ? "%.0f ms" : milliseconds >= 2 ? "%.1f ms" : "%.2f ms",
            milliseconds);
  }

  @FormatMethod
  static String format(String pattern, Object... arguments) {
    return String.format(Locale.ROOT, pattern, arguments);
  }

  String row() {
    return "| "
        + String.join(" | ", work, tarn, peer, ratio, target, met ? "yes" : "**no**")
        + " |";
  }
}
