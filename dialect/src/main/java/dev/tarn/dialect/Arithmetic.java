package dev.tarn.dialect;

import static dev.tarn.dialect.Casts.nativeCast;
import static dev.tarn.dialect.TypeRules.wholeDigits;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Decimal;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.dialect.routine.Routines;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The five operators of numbers, with PostgreSQL's result types and exact decimal division. */
final class Arithmetic {
  static final Set<String> OPERATORS = Set.of("+", "-", "*", "/", "%");

  /** The most digits that DuckDB computes in 64 bits, which is several times faster. */
  private static final int FAST_DIGITS = 18;

  /** A product stays in 64 bits up to this scale, which leaves it twelve whole digits. */
  private static final int FAST_SCALE = 6;

  /** A product that may not fit is rounded to this scale. */
  private static final int PRODUCT_SCALE = 20;

  private Arithmetic() {}

  static boolean applies(Term left, Term right) {
    return Stream.of(left, right)
            .allMatch(term -> term.isUntyped() || TypeRules.isNumber(term.type()))
        && !(left.isUntyped() && right.isUntyped());
  }

  static Term apply(String operator, Term leftOperand, Term rightOperand) {
    Term left =
        leftOperand.isUntyped()
            ? Casts.to(leftOperand, TypeRules.unbounded(rightOperand.type()))
            : leftOperand;
    Term right =
        rightOperand.isUntyped()
            ? Casts.to(rightOperand, TypeRules.unbounded(left.type()))
            : rightOperand;
    SqlType type = TypeRules.common(left.type(), right.type()).orElseThrow();
    if (type instanceof Decimal) {
      return exact(operator, Casts.to(left, Simple.NUMERIC), Casts.to(right, Simple.NUMERIC))
          .unconstrainedIf(
              (left.unconstrained() || right.unconstrained()) && !operator.equals("/"));
    }
    // Only two reals give a real.
    SqlType result = type == Simple.REAL && left.type() != right.type() ? Simple.DOUBLE : type;
    return Term.computed(infix(Casts.to(left, result), operator, Casts.to(right, result)), result);
  }

  private static Term exact(String operator, Term left, Term right) {
    Decimal a = (Decimal) left.type();
    Decimal b = (Decimal) right.type();
    int scale = Math.max(a.scale(), b.scale());
    int whole = Math.max(wholeDigits(a), wholeDigits(b));
    if (left.constant().isPresent() && right.constant().isPresent()) {
      Optional<BigDecimal> folded =
          fold(
              operator,
              new BigDecimal(left.constant().get()),
              new BigDecimal(right.constant().get()));
      if (folded.isPresent()) {
        return Literals.exact(folded.get());
      }
    }
    return switch (operator) {
      case "*" -> multiply(left, right);
      case "/" -> divide(left, right);
      case "%" -> {
        Decimal type = TypeRules.decimal(whole, scale);
        yield Term.computed(infix(Casts.to(left, type), operator, Casts.to(right, type)), type);
      }
      default -> {
        Decimal type = TypeRules.decimal(whole + 1, scale);
        boolean outgrows =
            type.precision() > FAST_DIGITS && Math.max(a.precision(), b.precision()) <= FAST_DIGITS;
        yield Term.computed(infix(outgrows ? Casts.to(left, type) : left, operator, right), type);
      }
    };
  }

  /** A division by zero is left to fail when it runs, as it may stand in a branch not taken. */
  private static Optional<BigDecimal> fold(String operator, BigDecimal left, BigDecimal right) {
    return switch (operator) {
      case "+" -> Optional.of(left.add(right));
      case "-" -> Optional.of(left.subtract(right));
      case "*" -> Optional.of(left.multiply(right));
      case "/" ->
          right.signum() == 0
              ? Optional.empty()
              : Optional.ofNullable(
                      Routines.call("number.divide", left.toPlainString(), right.toPlainString()))
                  .map(BigDecimal::new);
      default -> Optional.empty();
    };
  }

  private static Term multiply(Term left, Term right) {
    Decimal a = (Decimal) left.type();
    Decimal b = (Decimal) right.type();
    int scale = a.scale() + b.scale();
    int whole = wholeDigits(a) + wholeDigits(b);
    if (whole + scale > Decimal.MAX_PRECISION && scale > PRODUCT_SCALE) {
      Decimal type = TypeRules.decimal(whole, PRODUCT_SCALE);
      return TextForms.fromRoutine(
          TextForms.routine("number.multiply", List.of(left, right, integer(PRODUCT_SCALE))), type);
    }
    boolean narrow = Math.max(a.precision(), b.precision()) <= FAST_DIGITS;
    if (narrow && (whole + scale <= FAST_DIGITS || scale <= FAST_SCALE)) {
      return Term.computed(
          infix(left, "*", right), new Decimal(Math.min(FAST_DIGITS, whole + scale), scale));
    }
    Term wide = narrow ? Casts.to(left, new Decimal(FAST_DIGITS + 1, a.scale())) : left;
    return Term.computed(
        infix(wide, "*", right),
        TypeRules.decimal(wholeDigits((Decimal) wide.type()) + wholeDigits(b), scale));
  }

  /** DuckDB divides exactly while the scaled dividend has 38 digits, and Java does the rest. */
  static Term divide(Term left, Term right) {
    Decimal a = (Decimal) left.type();
    Decimal b = (Decimal) right.type();
    int scale = Math.max(Casts.WIDE.scale(), a.scale());
    Decimal type = new Decimal(Decimal.MAX_PRECISION, scale);
    int room = Decimal.MAX_PRECISION - scale - b.scale();
    if (wholeDigits(a) <= room) {
      return Term.computed(
          nativeCast(
              "decimal_division("
                  + nativeCast(left.sql(), a)
                  + ", "
                  + nativeCast(right.sql(), b)
                  + ", "
                  + scale
                  + ")",
              type),
          type);
    }
    String sql =
        Let.all(
            List.of(left, right),
            named -> {
              String slow =
                  TextForms.fromRoutine(
                          TextForms.routine(
                              "number.divide", List.of(named.get(0), named.get(1), integer(scale))),
                          type)
                      .sql();
              if (room < 1) {
                return slow;
              }
              String dividend =
                  "TRY_" + nativeCast(named.get(0).sql(), TypeRules.decimal(room, a.scale()));
              return "COALESCE("
                  + nativeCast(
                      "decimal_division("
                          + dividend
                          + ", "
                          + nativeCast(named.get(1).sql(), b)
                          + ", "
                          + scale
                          + ")",
                      type)
                  + ", "
                  + slow
                  + ")";
            });
    return Term.computed(sql, type);
  }

  /** {@code round} or {@code trunc} of a decimal to a number of places. */
  static Term round(String function, Term value, Term places) {
    Decimal type = (Decimal) value.type();
    Optional<Integer> constant = places.constant().map(Integer::parseInt);
    if (constant.isEmpty()) {
      Term text = TextForms.routine("number." + function, List.of(value, places));
      return TextForms.fromRoutine(text, TypeRules.decimal(wholeDigits(type) + 1, type.scale()))
          .unconstrainedIf(true);
    }
    int scale = Math.max(0, Math.min(constant.get(), Math.max(type.scale(), PRODUCT_SCALE)));
    Decimal result = TypeRules.decimal(wholeDigits(type) + 1, scale);
    String wider =
        nativeCast(
            value.sql(),
            TypeRules.decimal(wholeDigits(type) + (constant.get() < 0 ? 1 : 0), type.scale()));
    return Term.computed(
        nativeCast(function + "(" + wider + ", " + constant.get() + ")", result), result);
  }

  static Term integer(int value) {
    return Literals.of(Integer.toString(value), Simple.INTEGER);
  }

  private static String infix(Term left, String operator, Term right) {
    return "(" + left.sql() + " " + operator + " " + right.sql() + ")";
  }
}
