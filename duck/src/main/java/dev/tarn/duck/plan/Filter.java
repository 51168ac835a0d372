package dev.tarn.duck.plan;

import java.util.List;

/**
 * A condition that every row which a query takes from a scan meets. It may say less than the query.
 */
public sealed interface Filter {
  Filter ALL = new And(List.of());
  Filter NONE = new Or(List.of());

  /** All parts hold. */
  record And(List<Filter> parts) implements Filter {}

  /** At least one part holds. */
  record Or(List<Filter> parts) implements Filter {}

  /** The column, or the struct field at this path, is NULL or is not. */
  record Null(List<String> path, boolean isNull) implements Filter {}

  /**
   * The column compares so with a constant.
   *
   * @param value a Boolean, Double, BigDecimal, String, ByteBuffer or UUID; or a Long, which for a
   *     date counts days, and for a time or timestamp the type's own unit
   */
  record Compare(List<String> path, Operator operator, Object value) implements Filter {}

  /** How a column compares with a constant. */
  enum Operator {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL
  }
}
