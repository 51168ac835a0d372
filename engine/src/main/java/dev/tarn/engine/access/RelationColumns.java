package dev.tarn.engine.access;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.View;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The columns that versions of tables and views have, as grants know them. */
public record RelationColumns(Warehouse warehouse, Supplier<Optional<Transaction>> transaction) {
  /** A column under its present name. */
  public record Keyed(ColumnKey key, String name) {}

  public static RelationColumns in(Context context) {
    return new RelationColumns(
        context.lake().warehouse(), () -> Optional.of(context.transaction()));
  }

  /** In their order. The entry may be the transaction's own, or one of any commit. */
  public List<Keyed> of(Entry relation) {
    Optional<Transaction> own =
        transaction
            .get()
            .filter(open -> open.namespace().live(relation.id()).equals(Optional.of(relation)));
    if (relation.kind() == Entry.Kind.VIEW) {
      View view = own.map(open -> open.view(relation)).orElseGet(() -> warehouse.view(relation));
      return view.columns().stream()
          .map(column -> new Keyed(new ColumnKey.Named(column.name()), column.name()))
          .toList();
    }
    Table table = own.map(open -> open.table(relation)).orElseGet(() -> warehouse.table(relation));
    return table.definition().columns().stream()
        .map(column -> new Keyed(keyOf(relation, column), column.name()))
        .toList();
  }

  public static TarnException missing(String column, String relation) {
    return new TarnException(
        ErrorCode.UNDEFINED_COLUMN,
        "column \"%s\" of relation \"%s\" does not exist",
        column,
        relation);
  }

  public static ColumnKey keyOf(Entry relation, TableColumn column) {
    return relation.kind() == Entry.Kind.VIEW
        ? new ColumnKey.Named(column.name())
        : new ColumnKey.Field(column.id());
  }
}
