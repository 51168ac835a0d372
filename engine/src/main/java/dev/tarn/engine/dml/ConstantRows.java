package dev.tarn.engine.dml;

import dev.tarn.common.SqlType;
import dev.tarn.dialect.Constants;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.context.Context;
import dev.tarn.table.schema.TableColumn;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a VALUES list of plain constants, made without the engine, which would take several
 * times as long as their commit. It reports no fault. For anything amiss it gives nothing, and the
 * general path then says what is wrong.
 */
final class ConstantRows {
  private final Context context;
  private final ValuesList list;
  private final Constants constants;

  ConstantRows(Context context, ValuesList list) {
    this.context = context;
    this.list = list;
    this.constants = new Constants(context);
  }

  /** Whole rows of the table, as Iceberg's Java values. */
  Optional<List<List<@Nullable Object>>> rows() {
    List<TableColumn> columns = list.table().definition().columns();
    List<List<@Nullable Object>> rows = new ArrayList<>(list.rows().size());
    list.rows().forEach(unused -> rows.add(new ArrayList<>(columns.size())));
    ZoneId zone = context.timeZone();
    for (TableColumn column : columns) {
      List<List<Token>> cells = list.cellsOf(column);
      for (int i = 0; i < rows.size(); i++) {
        if (!add(cells.get(i), column, zone, rows.get(i))) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(rows);
  }

  private boolean add(
      List<Token> cell, TableColumn column, ZoneId zone, List<@Nullable Object> row) {
    Optional<Constants.Value> value = assigned(cell, column);
    if (value.isEmpty()) {
      return false;
    }
    String text = value.get().text();
    Object stored = text == null ? null : StoredValues.of(text, column.type(), zone).orElse(null);
    row.add(stored);
    return stored != null || (text == null && !column.notNull());
  }

  /** The types of the cells' parameters by number, if all cells and defaults are plain. */
  Optional<Map<Integer, SqlType>> parameterTypes() {
    for (TableColumn column : list.table().definition().columns()) {
      if (!list.cellsOf(column).stream().allMatch(cell -> assigned(cell, column).isPresent())) {
        return Optional.empty();
      }
    }
    return Optional.of(constants.parameterTypes());
  }

  private Optional<Constants.Value> assigned(List<Token> cell, TableColumn column) {
    return column.type() instanceof SqlType.Other
        ? Optional.empty()
        : constants.assigned(cell, column.column());
  }
}
