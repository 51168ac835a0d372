package dev.tarn.files.convert;

import static dev.tarn.files.convert.Spellings.CLOCK;
import static dev.tarn.files.convert.Spellings.DAY;
import static dev.tarn.files.convert.Spellings.FIRST_GROUP;
import static dev.tarn.files.convert.Spellings.GROUPERS;
import static dev.tarn.files.convert.Spellings.MINUS;
import static dev.tarn.files.convert.Spellings.MONTH;
import static dev.tarn.files.convert.Spellings.NAMED_DATE;
import static dev.tarn.files.convert.Spellings.SIGN;
import static dev.tarn.files.convert.Spellings.TIME_OF_DAY;
import static dev.tarn.files.convert.Spellings.YEAR_FIRST_DATE;
import static dev.tarn.files.convert.Spellings.matches;
import static dev.tarn.files.convert.Spellings.numericDate;
import static dev.tarn.files.convert.Spellings.whole;
import static java.util.stream.Collectors.joining;

import java.util.EnumSet;
import java.util.Set;

/** The ways in which a value can be written. A value has the first shape that it matches. */
enum Shape {
  BLANK(""),
  INTEGER(MINUS + "(?:0|[1-9]\\d{0,18})"),
  LONG_INTEGER(MINUS + "[1-9]\\d+"),
  POINT_OR_GROUPED(MINUS + FIRST_GROUP + "\\.\\d{3}"),
  COMMA_OR_GROUPED(MINUS + FIRST_GROUP + ",\\d{3}"),
  POINT(SIGN + whole(",") + "?\\.\\d+"),
  COMMA(SIGN + whole(".") + ",\\d+"),
  GROUPED_BY_COMMAS(MINUS + FIRST_GROUP + "(?:,\\d{3}){2,}"),
  /** Also what an IP address can look like, so it proves nothing by itself. */
  GROUPED_BY_POINTS(MINUS + FIRST_GROUP + "(?:\\.\\d{3}){2,}"),
  /** Not by plain spaces, as telephone numbers are. */
  GROUPED_OTHERWISE(MINUS + FIRST_GROUP + "(?:[" + GROUPERS + "]\\d{3})+"),
  /** Not such as {@code 12E345}, which is likelier a code. */
  SCIENTIFIC_POINT(SIGN + "\\d+(?:\\.\\d+[eE][-+]?|[eE][-+])\\d{1,3}"),
  SCIENTIFIC_COMMA(SIGN + "\\d+,\\d+[eE][-+]?\\d{1,3}"),
  NOT_FINITE("(?i:nan|[-+]?inf(?:inity)?)"),
  BOOLEAN("(?i:true|false)"),
  YEAR_FIRST(YEAR_FIRST_DATE + TIME_OF_DAY),
  EITHER_ORDER(numericDate(MONTH, MONTH) + TIME_OF_DAY),
  DAY_FIRST(numericDate(DAY, MONTH) + TIME_OF_DAY),
  MONTH_FIRST(numericDate(MONTH, DAY) + TIME_OF_DAY),
  NAMED_MONTH(NAMED_DATE + TIME_OF_DAY),
  TIME(CLOCK),
  ZERO_PADDED(SIGN + "0\\d+"),
  /** A number with a currency, a percent sign or an accountant's minus. It is never converted. */
  AMOUNT("[-(]?\\p{Sc} ?-?[\\d.,]+\\)?|-?[\\d.,]+ ?[\\p{Sc}%-]|\\([\\d.,]+\\)"),
  TEXT("(?s:.*)");

  private final String regex;

  Shape(String regex) {
    this.regex = regex;
  }

  static Set<Shape> dates() {
    return EnumSet.range(YEAR_FIRST, NAMED_MONTH);
  }

  static Set<Shape> numbers() {
    return EnumSet.range(INTEGER, NOT_FINITE);
  }

  /** SQL that is true if {@code text} matches any of the shapes. */
  static String matchesAny(String text, Set<Shape> shapes) {
    return matches(text, shapes.stream().sorted().map(shape -> shape.regex).collect(joining("|")));
  }

  /** SQL for the name of the shape of a trimmed text. */
  static String classify(String text) {
    // An ISO date is common, fits no earlier shape, and would otherwise be tried against them all.
    StringBuilder sql = new StringBuilder("CASE WHEN " + text + " = '' THEN 'BLANK'");
    sql.append(
        " WHEN "
            + text
            + " LIKE '____-%' AND "
            + matches(text, YEAR_FIRST.regex)
            + " THEN 'YEAR_FIRST'");
    for (Shape shape : EnumSet.complementOf(EnumSet.of(BLANK, TEXT))) {
      sql.append(" WHEN ").append(matches(text, shape.regex));
      if (shape == INTEGER) {
        sql.append(" AND TRY_CAST(replace(" + text + ", '−', '-') AS BIGINT) IS NOT NULL");
      }
      sql.append(" THEN '").append(shape.name()).append("'");
    }
    return sql.append(" ELSE 'TEXT' END").toString();
  }
}
