package dev.tarn.table.schema;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import java.util.Optional;

/**
 * A column of a table.
 *
 * @param id its Iceberg field id, which outlives renames
 * @param defaultSql an expression in Tarn's SQL
 */
public record TableColumn(
    int id,
    String name,
    SqlType type,
    boolean notNull,
    Optional<String> defaultSql,
    Optional<String> comment) {
  public Column column() {
    return new Column(name, type);
  }

  public TableColumn typed(SqlType other) {
    return new TableColumn(id, name, other, notNull, defaultSql, comment);
  }

  public TableColumn named(String newName) {
    return new TableColumn(id, newName, type, notNull, defaultSql, comment);
  }
}
