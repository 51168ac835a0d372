package dev.tarn.table.merge;

import dev.tarn.common.Column;
import dev.tarn.table.schema.TableColumn;
import java.util.List;

/** Evaluates columns' defaults, which are in Tarn's SQL. */
@FunctionalInterface
public interface Filler {
  /**
   * SQL for some rows, in which some columns have their default. The merge's session runs it.
   *
   * @param columns all that {@code rowsSql} gives
   * @param filled those of them that get their default
   */
  String fill(String rowsSql, List<Column> columns, List<TableColumn> filled);
}
