package dev.tarn.duck.tree;

import java.util.List;
import java.util.Optional;

/** An expression as DuckDB parsed it. A position is an index into the user's SQL, or -1. */
public sealed interface Expression {
  default int position() {
    return -1;
  }

  /** The expressions directly within it, outside any subquery and any clause of an aggregate. */
  default List<Expression> operands() {
    if (this instanceof Call call) {
      return call.arguments().stream().map(Named::value).toList();
    } else if (this instanceof Comparison comparison) {
      return List.of(comparison.left(), comparison.right());
    } else if (this instanceof Cast cast) {
      return List.of(cast.value());
    } else if (this instanceof Any any) {
      return List.of(any.value());
    } else if (this instanceof Collate collate) {
      return List.of(collate.value());
    }
    return this instanceof Lambda lambda ? List.of(lambda.body()) : List.of();
  }

  /** A literal. */
  record Constant(Constant.Kind kind, String text, int position) implements Expression {
    /** How the literal was written. */
    public enum Kind {
      NULL,
      BOOLEAN,
      NUMBER,
      STRING
    }
  }

  /** A column, perhaps after its table and before its fields. */
  record Name(List<String> parts, int position) implements Expression {}

  /** {@code #1}, the first column of the FROM clause. */
  record Positional(int index) implements Expression {}

  /** {@code $1}. */
  record Placeholder(int number) implements Expression {}

  /** A call of a function, an aggregate or an operator. */
  record Call(
      List<String> qualifier,
      String name,
      List<Named> arguments,
      boolean operator,
      Aggregation aggregation,
      int position)
      implements Expression {}

  /** The clauses that only an aggregate or a window function takes. */
  record Aggregation(
      boolean distinct,
      List<Query.Order> order,
      Optional<Expression> filter,
      Optional<Window> window) {
    public static final Aggregation NONE =
        new Aggregation(false, List.of(), Optional.empty(), Optional.empty());
  }

  /** An expression with the name that it was given, which is empty if it has none. */
  record Named(String name, Expression value) {}

  /**
   * A cast.
   *
   * @param type the type as SQL
   * @param lenient whether a failure gives NULL, as in TRY_CAST
   */
  record Cast(Expression value, String type, boolean lenient, int position) implements Expression {}

  /** A comparison, whose operator is its SQL, such as {@code <=} or {@code IS DISTINCT FROM}. */
  record Comparison(String operator, Expression left, Expression right, int position)
      implements Expression {}

  /** A construct that has syntax of its own and only expressions for operands. */
  record Operation(Operation.Kind kind, List<Expression> operands, int position)
      implements Expression {
    /** Which construct. CASE has pairs of condition and result, and then the ELSE. */
    public enum Kind {
      AND,
      OR,
      NOT,
      IS_NULL,
      IS_NOT_NULL,
      IN,
      BETWEEN,
      CASE,
      COALESCE,
      SUBSCRIPT,
      SLICE,
      FIELD,
      ARRAY,
      GROUPING,
      TRY,
      UNPACK
    }
  }

  /** A query that gives one value. */
  record Scalar(Query query) implements Expression {}

  /** {@code EXISTS (query)}. */
  record Exists(Query query) implements Expression {}

  /** {@code value operator ANY (query)}. IN and ALL are written with it. */
  record Any(Expression value, String operator, Query query) implements Expression {}

  /** {@code value COLLATE collation}. */
  record Collate(Expression value, String collation) implements Expression {}

  /** {@code lambda x, y: body}. */
  record Lambda(List<String> parameters, Expression body) implements Expression {}

  /**
   * {@code *}, {@code t.*} or {@code COLUMNS(...)}.
   *
   * @param relation the name before the dot, or empty
   * @param selector the pattern or list inside COLUMNS
   */
  record Star(
      String relation,
      List<Name> excluded,
      List<Named> replaced,
      List<Named> renamed,
      boolean columns,
      Optional<Expression> selector,
      int position)
      implements Expression {}
}
