package dev.tarn.engine.sharing;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.common.Column;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.govern.Rule;
import dev.tarn.engine.govern.RuleText;
import dev.tarn.engine.govern.UserFacts;
import dev.tarn.table.View;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table or view as a share shows it.
 *
 * @param item its own, or that of its schema
 * @param entry the real object, of which a recipient may know nothing but these columns
 */
public record SharedRelation(Share share, Share.Item item, Entry entry) {
  public String name() {
    return item.isSchema() ? entry.name() : item.name();
  }

  /** All columns of a table, or of a view, which has their places for ids. */
  public static List<TableColumn> columnsOf(Warehouse warehouse, Entry relation) {
    if (relation.kind() == Entry.Kind.TABLE) {
      return warehouse.table(relation).definition().columns();
    }
    View view = warehouse.view(relation);
    List<TableColumn> columns = new ArrayList<>();
    for (Column column : view.columns()) {
      columns.add(
          new TableColumn(
              columns.size() + 1,
              column.name(),
              column.type(),
              false,
              Optional.empty(),
              Optional.ofNullable(view.columnComments().get(column.name()))));
    }
    return columns;
  }

  /** The chosen columns that the object still has. */
  public List<TableColumn> columns(Warehouse warehouse) {
    List<TableColumn> all = columnsOf(warehouse, entry);
    if (item.columns().isEmpty()) {
      return all;
    }
    Map<ColumnKey, TableColumn> byKey =
        all.stream()
            .collect(toMap(column -> RelationColumns.keyOf(entry, column), column -> column));
    return item.columns().stream().flatMap(key -> Stream.ofNullable(byKey.get(key))).toList();
  }

  /** What its predicate asks of a row, for a recipient. */
  public RowCondition condition(Rights recipient, Warehouse warehouse) {
    if (item.predicate().isEmpty()) {
      return RowCondition.always();
    }
    RuleText text = RuleText.decode(item.predicate().get());
    if (UserFacts.propertiesNamedIn(text.tokens()).stream()
        .anyMatch(name -> recipient.property(name).isEmpty())) {
      return RowCondition.never();
    }
    // Only a table's own predicate is bound to ids.
    String encoded =
        item.kind() == Entry.Kind.TABLE
            ? item.predicate().get()
            : text.byNameAmong(columnsOf(warehouse, entry)).encode();
    return new RowCondition.Holds(
        new Rule("policy", share.name(), Optional.empty(), encoded, Optional.empty()));
  }
}
