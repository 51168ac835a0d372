package dev.tarn.engine.lineage;

import dev.tarn.common.Column;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import java.util.LinkedHashMap;
import java.util.Map;

/** Columns, in their order, by the numbers that edges have for them. */
public final class Numbering {
  private Numbering() {}

  public static Map<Integer, Column> of(Table table) {
    Map<Integer, Column> columns = new LinkedHashMap<>();
    table.definition().columns().forEach(column -> columns.put(column.id(), column.column()));
    return columns;
  }

  public static Map<Integer, Column> of(View view) {
    Map<Integer, Column> columns = new LinkedHashMap<>();
    view.columns().forEach(column -> columns.put(columns.size() + 1, column));
    return columns;
  }
}
