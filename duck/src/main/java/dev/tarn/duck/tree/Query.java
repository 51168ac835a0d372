package dev.tarn.duck.tree;

import dev.tarn.duck.tree.Expression.Named;
import java.util.List;
import java.util.Optional;

/** A query with its WITH clause and the clauses that follow its body. */
public record Query(List<CommonTable> with, Body body, List<Order> order, Limit limit) {
  /** What gives a query's rows. */
  public sealed interface Body {}

  /**
   * A SELECT.
   *
   * @param distinctOn present for DISTINCT, and not empty for DISTINCT ON
   */
  public record Select(
      Optional<List<Expression>> distinctOn,
      List<Named> items,
      Optional<Source> from,
      Optional<Expression> where,
      Grouping grouping,
      Optional<Expression> having,
      Optional<Expression> qualify,
      Optional<Source.Sample> sample)
      implements Body {}

  /** VALUES. */
  public record Values(List<List<Expression>> rows) implements Body {}

  /** UNION, INTERSECT or EXCEPT. */
  public record Combination(SetOperator operator, boolean all, List<Query> operands)
      implements Body {}

  /** The body of a recursive common table, whose {@code step} may read {@code table}. */
  public record Recursion(CommonName table, boolean all, Query start, Query step) implements Body {}

  /** How queries combine. */
  public enum SetOperator {
    UNION,
    UNION_BY_NAME,
    INTERSECT,
    EXCEPT
  }

  /**
   * GROUP BY.
   *
   * @param sets each grouping set, as indexes into {@code keys}
   * @param all whether it is GROUP BY ALL
   */
  public record Grouping(List<Expression> keys, List<List<Integer>> sets, boolean all) {}

  /** A sort key. */
  public record Order(Expression key, boolean descending, Optional<Boolean> nullsFirst) {}

  /** LIMIT and OFFSET. */
  public record Limit(Optional<Expression> count, boolean percent, Optional<Expression> offset) {
    public static final Limit NONE = new Limit(Optional.empty(), false, Optional.empty());
  }

  /** A common table's name and columns, with a number that no other in the tree has. */
  public record CommonName(int id, String name, List<String> columns) {}

  /**
   * One table of a WITH clause.
   *
   * @param key the list of USING KEY
   */
  public record CommonTable(
      CommonName name, Optional<Boolean> materialized, List<Expression> key, Query query) {}
}
