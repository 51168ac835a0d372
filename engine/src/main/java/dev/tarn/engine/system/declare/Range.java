package dev.tarn.engine.system.declare;

import dev.tarn.duck.plan.Filter;
import java.util.List;

/** The whole numbers from {@code first} to {@code last}. */
public record Range(long first, long last) {
  private static final Range ALL = new Range(Long.MIN_VALUE, Long.MAX_VALUE);
  private static final Range NONE = new Range(Long.MAX_VALUE, Long.MIN_VALUE);

  /** A range that holds each value of the column that can pass the filter. */
  public static Range of(Filter filter, String column) {
    if (filter instanceof Filter.And and) {
      return and.parts().stream().map(part -> of(part, column)).reduce(ALL, Range::common);
    } else if (filter instanceof Filter.Or or) {
      return or.parts().stream().map(part -> of(part, column)).reduce(NONE, Range::spanning);
    } else if (filter instanceof Filter.Compare compare
        && compare.path().equals(List.of(column))
        && compare.value() instanceof Long value) {
      return switch (compare.operator()) {
        case EQUAL -> new Range(value, value);
        case LESS, LESS_OR_EQUAL -> new Range(Long.MIN_VALUE, value);
        case GREATER, GREATER_OR_EQUAL -> new Range(value, Long.MAX_VALUE);
        case NOT_EQUAL -> ALL;
      };
    }
    return ALL;
  }

  private Range common(Range other) {
    return new Range(Math.max(first, other.first), Math.min(last, other.last));
  }

  private Range spanning(Range other) {
    return new Range(Math.min(first, other.first), Math.max(last, other.last));
  }
}
