package dev.tarn.pipeline.dynamic;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckTypes;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.table.Table;
import dev.tarn.table.schema.DefinitionEditor;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Lets a dynamic table's columns follow those of its query, where they only grow. */
final class ResultColumns {

  private ResultColumns() {}

  /** Returns the table as it is afterwards, or throws 42804. */
  static Table follow(Context context, Table table, List<Column> given) {
    List<TableColumn> own = table.definition().columns();
    if (own.size() != given.size()) {
      throw unfit("the query now has " + given.size() + " columns, and the table " + own.size());
    }
    Table current = table;
    for (int i = 0; i < own.size(); i++) {
      current = following(current, own.get(i), given.get(i).type());
    }
    if (!current.definition().columns().equals(own)) {
      context.transaction().update(current);
      Dependents.check(context, Optional.of(table.entry()), false);
    }
    return current;
  }

  private static Table following(Table table, TableColumn column, SqlType type) {
    if (holds(column.type(), type)) {
      return table;
    }
    Table grown = table.edit(editor -> grow(editor, List.of(column.name()), column.type(), type));
    if (!holds(grown.definition().find(column.name()).orElseThrow().type(), type)) {
      throw unfit(
          "column \"%s\" is of type %s, but the query now gives %s"
              .formatted(column.name(), column.type().sqlName(), type.sqlName()));
    }
    return grown;
  }

  private static boolean holds(SqlType stored, SqlType given) {
    boolean longer =
        !IcebergTypes.widens(given, stored)
            && IcebergTypes.widens(stored, given)
            && given != SqlType.Simple.NUMERIC;
    return DuckTypes.sql(stored).equals(DuckTypes.sql(given)) && !longer;
  }

  private static void grow(DefinitionEditor editor, List<String> path, SqlType from, SqlType to) {
    if (from instanceof SqlType.Struct old && to instanceof SqlType.Struct now) {
      for (Column field : now.fields()) {
        List<String> inner = Stream.concat(path.stream(), Stream.of(field.name())).toList();
        old.fields().stream()
            .filter(each -> each.name().equals(field.name()))
            .findAny()
            .ifPresentOrElse(
                each -> grow(editor, inner, each.type(), field.type()),
                () -> editor.addColumn(inner, field.type(), Optional.empty()));
      }
    } else if (!from.equals(to) && IcebergTypes.widens(from, to)) {
      editor.widenColumn(path, to);
    }
  }

  private static TarnException unfit(String why) {
    return new TarnException(ErrorCode.DATATYPE_MISMATCH, "%s", why)
        .withHint("Define it again with CREATE OR REPLACE DYNAMIC TABLE.");
  }
}
