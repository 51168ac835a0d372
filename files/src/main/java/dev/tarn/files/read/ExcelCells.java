package dev.tarn.files.read;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;

/** What a sheet's cells mean. Excel stores dates and times as numbers that only a format marks. */
final class ExcelCells {
  // Excel keeps 15 digits; the file's further ones are noise from binary fractions.
  private static final MathContext SHOWN_DIGITS = new MathContext(15);
  private static final int MAX_PLAIN_DIGITS = 20;
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final int LAST_DAY = 2_958_465;
  // Excel believes in 29 February 1900, its day 60.
  private static final int PHANTOM_DAY = 60;
  private static final Pattern LITERALS =
      Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|general");

  private enum Style {
    NUMBER,
    ZERO_PADDED,
    DATE,
    TIMESTAMP,
    TIME,
    DURATION
  }

  private final boolean from1904;
  private final char decimalMark;
  private final Map<String, Style> styles = new HashMap<>();

  ExcelCells(boolean from1904, char decimalMark) {
    this.from1904 = from1904;
    this.decimalMark = decimalMark;
  }

  String text(Cell cell) {
    Object value = cell.getValue();
    if (value instanceof BigDecimal number) {
      return text(number, cell);
    }
    if (value == null) {
      // A formula that was never calculated has no value, which is not the same as an empty cell.
      return cell.getFormula() == null ? "" : "=" + cell.getFormula();
    }
    return value.toString();
  }

  private String text(BigDecimal number, Cell cell) {
    String format = Objects.requireNonNullElse(cell.getDataFormatString(), "");
    int id = Objects.requireNonNullElse(cell.getDataFormatId(), 0);
    Style style = styles.computeIfAbsent(id + format, unused -> styleOf(id, format));
    double days = number.doubleValue();
    if (style == Style.NUMBER || days < 0 || (days > LAST_DAY && style != Style.ZERO_PADDED)) {
      return plain(number);
    }
    if (style == Style.ZERO_PADDED) {
      String digits = plain(number);
      return days % 1 == 0
          ? "0".repeat(Math.max(0, format.length() - digits.length())) + digits
          : digits;
    }
    Duration span = Duration.ofMillis(Math.round(days * MILLIS_PER_DAY));
    String clock = DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(span));
    if (style == Style.DURATION || (style == Style.TIME && span.toDays() == 0)) {
      return String.format(Locale.ROOT, "%02d%s", span.toHours(), clock.substring(2));
    }
    LocalDate epoch =
        from1904 ? LocalDate.of(1904, 1, 1) : LocalDate.of(1899, 12, days < PHANTOM_DAY ? 31 : 30);
    String date = epoch.plusDays(span.toDays()).toString();
    return style == Style.DATE && clock.equals("00:00:00") ? date : date + " " + clock;
  }

  private String plain(BigDecimal number) {
    BigDecimal shown =
        (number.scale() == 0 ? number : number.round(SHOWN_DIGITS)).stripTrailingZeros();
    boolean extreme = Math.abs(shown.scale()) > MAX_PLAIN_DIGITS;
    return (extreme ? shown.toString() : shown.toPlainString()).replace('.', decimalMark);
  }

  private static Style styleOf(int id, String format) {
    if (format.matches("00+")) {
      return Style.ZERO_PADDED;
    }
    // The built-in date formats of East Asian locales have no format text.
    if (format.isEmpty() && ((id >= 27 && id <= 36) || (id >= 50 && id <= 58))) {
      return id == 32 || id == 33 ? Style.TIME : Style.DATE;
    }
    String codes = LITERALS.matcher(format.toLowerCase(Locale.ROOT)).replaceAll("");
    boolean time = codes.contains("h") || codes.contains("s");
    boolean date = codes.contains("y") || codes.contains("d") || (codes.contains("m") && !time);
    if (codes.contains("[")) {
      return Style.DURATION;
    } else if (date) {
      return time ? Style.TIMESTAMP : Style.DATE;
    }
    return time ? Style.TIME : Style.NUMBER;
  }
}
