package dev.tarn.dialect;

import dev.tarn.common.SqlType;
import java.util.List;

/**
 * The row that a policy or a mask is an expression of.
 *
 * @param name what may qualify its columns
 */
public record RuleRow(String name, List<Value> columns) {
  /** A name that the expression may use, and DuckDB's SQL for it, which no other SQL contains. */
  public record Value(String name, SqlType type, String sql) {}
}
