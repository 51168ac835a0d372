package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The followed tables, in the shapes that they have at the place where the feed is. */
final class Tables {
  private final Map<TableName, Followed> byName = new LinkedHashMap<>();
  private final boolean foldsNames;
  private long order;

  Tables(List<Followed> tables, boolean foldsNames) {
    this.foldsNames = foldsNames;
    tables.forEach(followed -> byName.put(key(TableName.of(followed.table())), followed));
  }

  private TableName key(TableName name) {
    return foldsNames ? name.folded() : name;
  }

  void moveTo(Place place) {
    order = place.order();
  }

  /** Absent too while the lake's copy of it holds what the log says here. */
  Optional<SourceTable> find(TableName name) {
    return Optional.ofNullable(byName.get(key(name))).filter(this::isDue).map(Followed::table);
  }

  /** Whether or not it is due. */
  boolean has(TableName name) {
    return byName.containsKey(key(name));
  }

  List<SourceTable> all() {
    return byName.values().stream().filter(this::isDue).map(Followed::table).toList();
  }

  List<SourceTable> in(String database) {
    return all().stream()
        .filter(
            table -> key(new TableName(database, table.name())).equals(key(TableName.of(table))))
        .toList();
  }

  private boolean isDue(Followed followed) {
    return order > followed.held().order();
  }

  void reshape(SourceTable table) {
    byName.computeIfPresent(
        key(TableName.of(table)), (name, old) -> new Followed(table, old.held()));
  }

  void forget(SourceTable table) {
    byName.remove(key(TableName.of(table)));
  }
}
