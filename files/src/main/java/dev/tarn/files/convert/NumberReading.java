package dev.tarn.files.convert;

import static dev.tarn.files.convert.Spellings.GROUPERS;
import static dev.tarn.files.convert.Spellings.SIGN;
import static dev.tarn.files.convert.Spellings.contains;
import static dev.tarn.files.convert.Spellings.matches;
import static dev.tarn.files.convert.Spellings.trimmed;
import static dev.tarn.files.convert.Spellings.whole;

import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.files.LoadOptions.DecimalMark;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** SQL that reads text as a number, and never rounds an exact one. */
final class NumberReading {
  private NumberReading() {}

  /** The shapes that have one meaning under a decimal mark. */
  static Set<Shape> shapes(DecimalMark mark, boolean floating) {
    boolean point = mark == DecimalMark.POINT;
    Set<Shape> shapes =
        EnumSet.of(
            Shape.INTEGER, Shape.GROUPED_OTHERWISE, Shape.POINT_OR_GROUPED, Shape.COMMA_OR_GROUPED);
    shapes.add(point ? Shape.POINT : Shape.COMMA);
    shapes.add(point ? Shape.GROUPED_BY_COMMAS : Shape.GROUPED_BY_POINTS);
    if (floating) {
      shapes.addAll(List.of(Shape.SCIENTIFIC_POINT, Shape.NOT_FINITE));
      shapes.add(point ? Shape.POINT : Shape.SCIENTIFIC_COMMA);
    }
    return shapes;
  }

  /**
   * The WHEN clauses for the values that it reads.
   *
   * @param guessed whether the type came from the values, which then may have no leading zeros
   */
  static String cases(String cell, SqlType type, Evidence evidence, boolean guessed) {
    Optional<DecimalMark> known = evidence.decimalMark();
    DecimalMark mark = known.orElse(DecimalMark.POINT);
    boolean point = mark == DecimalMark.POINT;
    boolean floating = Inference.isFloating(type);
    String text = trimmed(cell);
    String plain =
        "translate("
            + text
            + ", "
            + Quoting.literal((point ? ".−," : ",−.") + " " + GROUPERS)
            + ", '.-')";
    String accepted =
        guessed ? Shape.matchesAny(text, shapes(mark, floating)) : matches(text, anyNumber(point));
    if (known.isEmpty()) {
      accepted += " AND NOT " + Shape.matchesAny(text, evidence.doubtfulNumbers());
    } else if (!point) {
      accepted += " AND NOT " + contains(text, "\\.\\d+[eE]");
    }
    if (guessed && floating) {
      accepted += " AND NOT " + contains(plain, "^[-+]?\\d{" + (Inference.DOUBLE_DIGITS + 1) + "}");
    }
    boolean fractionIsPlain =
        known.isPresent() || !evidence.doubtfulNumbers().contains(Shape.POINT_OR_GROUPED);
    return usual(cell, type, point, fractionIsPlain)
        + " WHEN "
        + accepted
        + " THEN "
        + (floating ? Conversion.assigned(plain, SqlType.Simple.TEXT, type) : exactly(plain, type));
  }

  /** The cheap tests that nearly every value of a clean file passes. */
  private static String usual(String cell, SqlType type, boolean point, boolean withFraction) {
    boolean floating = Inference.isFloating(type);
    int scale = floating ? Inference.DOUBLE_DIGITS * 2 : Inference.exact(type).scale();
    String whole =
        "-?(?:0|[1-9]\\d" + (floating ? "{0," + (Inference.DOUBLE_DIGITS - 1) + "})" : "*)");
    String fraction =
        scale > 0 && withFraction ? "(?:" + (point ? "\\." : ",") + "\\d{1," + scale + "})?" : "";
    String plain = point ? cell : "replace(" + cell + ", ',', '.')";
    String asIs = " THEN " + Conversion.cast(plain, type);
    String spelled = " WHEN " + matches(cell, whole + fraction) + asIs;
    boolean narrow = !floating && Inference.exact(type).precision() <= Inference.BIGINT_DIGITS;
    if (!narrow || (scale > 0 && !(point && withFraction))) {
      return spelled;
    }
    // A number that prints as it was written has lost nothing, and that is the fastest to tell.
    return " WHEN CAST(TRY_"
        + Conversion.cast(cell, type)
        + " AS VARCHAR) = "
        + cell
        + asIs
        + spelled;
  }

  private static String anyNumber(boolean point) {
    String mark = point ? "\\." : ",";
    String digits = "(?:\\d+|" + whole(point ? "," : ".") + ")";
    return SIGN
        + "(?:"
        + digits
        + "(?:"
        + mark
        + "\\d*)?|"
        + mark
        + "\\d+)(?:[eE][-+]?\\d+)?"
        + "|(?i:nan|[-+]?inf(?:inity)?)";
  }

  private static String exactly(String plain, SqlType type) {
    return Conversion.unless(rounds(plain, type), Conversion.cast(plain, type));
  }

  /** Whether a number has a digit beyond those that an exact type keeps. */
  static String rounds(String plain, SqlType type) {
    int scale = Inference.exact(type).scale();
    // Digits are counted, since a long decimal does not become the double that its text does.
    String digits = "length(rtrim(regexp_replace(" + plain + ", '[eE].*|\\D', '', 'g'), '0'))";
    return String.format(
        "CASE WHEN %2$s THEN %3$s > greatest(0, length(regexp_extract(%1$s, '\\d*[.eE]')) - 1"
            + " + TRY_CAST(regexp_extract(%1$s, '[eE]([-+]?\\d+)', 1) AS DOUBLE) + %4$d) ELSE %5$s END",
        plain,
        contains(plain, "[eE]"),
        digits,
        scale,
        contains(plain, "\\.\\d{" + scale + "}\\d*[1-9]"));
  }
}
