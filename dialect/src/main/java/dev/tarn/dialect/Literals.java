package dev.tarn.dialect;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Decimal;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.routine.Routines;
import dev.tarn.duck.DuckTypes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** Constants, read at translation so that filters on them stay plain comparisons. */
final class Literals {
  private Literals() {}

  /** A number as it stands in SQL. What no decimal holds is a double if it has an exponent. */
  static Term number(String text) {
    String digits = read(text, Simple.NUMERIC);
    BigDecimal value = new BigDecimal(digits);
    if (text.chars().allMatch(c -> c == '-' || Character.isDigit(c))
        && value.toBigInteger().bitLength() < Long.SIZE) {
      return of(
          digits, value.toBigInteger().bitLength() < Integer.SIZE ? Simple.INTEGER : Simple.BIGINT);
    }
    boolean fits = Math.max(value.precision(), value.scale()) <= Decimal.MAX_PRECISION;
    return fits || !text.toLowerCase(Locale.ROOT).contains("e")
        ? exact(value)
        : parse(text, Simple.DOUBLE);
  }

  /** A decimal with as many of its fraction's digits as fit. */
  static Term exact(BigDecimal value) {
    int whole = Math.max(1, value.precision() - value.scale());
    if (whole > Decimal.MAX_PRECISION) {
      throw new TarnException(
          ErrorCode.NUMERIC_OUT_OF_RANGE,
          "a numeric value may have at most %d digits",
          Decimal.MAX_PRECISION);
    }
    int scale = Math.min(Math.max(0, value.scale()), Decimal.MAX_PRECISION - whole);
    return rounded(value, TypeRules.decimal(whole, scale));
  }

  /** An exact constant as another exact type. */
  static Term rounded(BigDecimal value, SqlType type) {
    if (type == Simple.NUMERIC) {
      return exact(value);
    }
    Decimal decimal = TypeRules.asDecimal(type);
    BigDecimal rounded = value.setScale(decimal.scale(), RoundingMode.HALF_UP);
    if (TypeRules.isInteger(type)) {
      return parse(rounded.toPlainString(), type);
    }
    if (rounded.precision() > decimal.precision()) {
      throw new TarnException(ErrorCode.NUMERIC_OUT_OF_RANGE, "numeric field overflow")
          .withDetail(
              "%s does not fit %s, which holds less than 10^%d.",
              value.toPlainString(), type.sqlName(), TypeRules.wholeDigits(decimal));
    }
    return of(rounded.toPlainString(), type);
  }

  /** Whether {@link #parse} reads this type. */
  static boolean reads(SqlType type) {
    return type instanceof Decimal
        || (type instanceof Simple && type != Simple.VARIANT && type != Simple.UNKNOWN);
  }

  /** Reads text as the type's input function does. */
  static Term parse(String text, SqlType type) {
    if (TypeRules.isDecimal(type)) {
      return rounded(new BigDecimal(read(text, Simple.NUMERIC)), type);
    }
    return of(type == Simple.TEXT ? text : read(text, type), type);
  }

  static String inputRoutine(SqlType type) {
    return "input."
        + (type instanceof Simple simple ? simple : Simple.NUMERIC).name().toLowerCase(Locale.ROOT);
  }

  private static String read(String text, SqlType type) {
    return requireNonNull(Routines.call(inputRoutine(type), text));
  }

  /** A constant from text that DuckDB's own cast reads. */
  static Term of(String text, SqlType type) {
    String sql;
    if (type == Simple.BOOLEAN || (type == Simple.INTEGER && !text.startsWith("-"))) {
      sql = text;
    } else if (type == Simple.TEXT) {
      sql = Quoting.literal(text);
    } else {
      sql = "CAST(" + Quoting.literal(text) + " AS " + DuckTypes.sql(type) + ")";
    }
    return Term.of(sql, type, new Term.Literal(text));
  }

  static Term nullOf(SqlType type) {
    return Term.of("CAST(NULL AS " + DuckTypes.sql(type) + ")", type, Term.Plain.NULL);
  }
}
