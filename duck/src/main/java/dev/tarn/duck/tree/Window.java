package dev.tarn.duck.tree;

import java.util.List;
import java.util.Optional;

/** An OVER clause. Named windows are already written out. */
public record Window(
    List<Expression> partitions,
    List<Query.Order> order,
    Unit unit,
    Bound start,
    Bound end,
    Exclusion exclusion,
    boolean ignoreNulls) {
  /** What a frame counts. */
  public enum Unit {
    ROWS,
    RANGE,
    GROUPS
  }

  /** Where a bound lies. */
  public enum Side {
    PRECEDING,
    CURRENT_ROW,
    FOLLOWING
  }

  /** Which rows a frame leaves out. */
  public enum Exclusion {
    NO_OTHERS,
    CURRENT_ROW,
    GROUP,
    TIES
  }

  /** One end of a frame. Without an offset, it is unbounded or the current row. */
  public record Bound(Side side, Optional<Expression> offset) {}
}
