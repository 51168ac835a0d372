package dev.tarn.dialect;

import dev.tarn.common.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * The row that a policy or a mask is an expression of.
 *
 * @param name what may qualify its columns
 */
public record RuleRow(String name, List<Value> columns, Lookups lookups) {
  /** Runs a rule's subquery at once, so that its values can prune the scan. */
  @FunctionalInterface
  public interface Lookups {
    Lookups NONE = sql -> Optional.empty();

    /**
     * The distinct values of its one column as DuckDB's text, if that is worth it and they are few.
     */
    Optional<List<Optional<String>>> valuesOf(String sql);
  }

  /** A name that the expression may use, and DuckDB's SQL for it, which no other SQL contains. */
  public record Value(String name, SqlType type, String sql) {}
}
