package dev.tarn.bench;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a query, as a driver gave them. */
record Answer(List<List<@Nullable Object>> rows) {
  private static final double TOLERANCE = 1e-9;

  /**
   * Throws unless both have the same rows. Order is left out, since ties may fall either way. Where
   * one side has a floating-point number, as DuckDB has for an average, nine digits must agree.
   */
  void requireSameAs(Answer expected, String what) {
    if (rows.size() != expected.rows.size()) {
      throw new IllegalStateException(
          what + " gave " + rows.size() + " rows instead of " + expected.rows.size());
    }
    List<List<@Nullable Object>> ours = rows.stream().sorted(Answer::compareRows).toList();
    List<List<@Nullable Object>> theirs =
        expected.rows.stream().sorted(Answer::compareRows).toList();
    for (int i = 0; i < ours.size(); i++) {
      if (compareRows(ours.get(i), theirs.get(i)) != 0) {
        throw new IllegalStateException(
            what + " gave " + ours.get(i) + " instead of " + theirs.get(i));
      }
    }
  }

  private static int compareRows(List<@Nullable Object> left, List<@Nullable Object> right) {
    int order = Integer.compare(left.size(), right.size());
    for (int column = 0; order == 0 && column < left.size(); column++) {
      order = compareValues(left.get(column), right.get(column));
    }
    return order;
  }

  private static int compareValues(@Nullable Object left, @Nullable Object right) {
    if (!(left instanceof Number a && right instanceof Number b)) {
      return String.valueOf(left).compareTo(String.valueOf(right));
    }
    boolean inexact = a instanceof Double || b instanceof Double;
    if (inexact
        && Math.abs(a.doubleValue() - b.doubleValue()) <= TOLERANCE * Math.abs(b.doubleValue())) {
      return 0;
    }
    return new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString()));
  }
}
