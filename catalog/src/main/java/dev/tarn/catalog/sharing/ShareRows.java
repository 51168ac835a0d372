package dev.tarn.catalog.sharing;

import static java.util.stream.Collectors.groupingBy;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.access.RuleBook;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The SQL of shares. */
final class ShareRows implements RuleBook<ObjectId, Share> {
  // One statement, so that an item is never seen without its columns.
  private static final String SELECT =
      "SELECT s.id, s.name, s.created_at, i.place, i.object_id, i.kind, i.name AS item_name, i.predicate, c.column_key"
          + " FROM shares s LEFT JOIN share_items i ON i.share_id = s.id"
          + " LEFT JOIN share_columns c ON c.share_id = s.id AND c.item = i.place";

  /** A share with at most one item, which has at most one column. */
  private record Row(Share share, int item) {}

  @Override
  public Optional<Share> find(Sql sql, ObjectId id) {
    return Optional.ofNullable(select(sql, " WHERE s.id = ?", id.value()).get(id));
  }

  @Override
  public Map<ObjectId, Share> all(Sql sql) {
    return select(sql, "");
  }

  private static Map<ObjectId, Share> select(Sql sql, String condition, Object... parameters) {
    return sql
        .list(SELECT + condition + " ORDER BY s.id, i.place, c.place", ShareRows::read, parameters)
        .stream()
        .collect(
            groupingBy(
                row -> row.share().id(),
                Collectors.collectingAndThen(Collectors.toList(), ShareRows::joined)));
  }

  private static Share joined(List<Row> rows) {
    Map<Integer, List<Share.Item>> parts = new TreeMap<>();
    for (Row row : rows) {
      row.share()
          .items()
          .forEach(
              part -> parts.computeIfAbsent(row.item(), unused -> new ArrayList<>()).add(part));
    }
    return rows.get(0).share().with(parts.values().stream().map(ShareRows::item).toList());
  }

  private static Share.Item item(List<Share.Item> parts) {
    Share.Item first = parts.get(0);
    return new Share.Item(
        first.object(),
        first.kind(),
        first.name(),
        parts.stream().flatMap(part -> part.columns().stream()).toList(),
        first.predicate());
  }

  private static Row read(ResultSet row) throws SQLException {
    String kind = row.getString("kind");
    List<Share.Item> items =
        kind == null
            ? List.of()
            : List.of(
                new Share.Item(
                    new ObjectId(row.getLong("object_id")),
                    Entry.Kind.valueOf(kind),
                    row.getString("item_name"),
                    Optional.ofNullable(row.getString("column_key"))
                        .flatMap(ColumnKey::decode)
                        .stream()
                        .toList(),
                    Optional.ofNullable(row.getString("predicate"))));
    return new Row(
        new Share(
            new ObjectId(row.getLong("id")),
            row.getString("name"),
            Sql.instant(row.getLong("created_at")),
            items),
        row.getInt("place"));
  }

  @Override
  public void write(Sql sql, ObjectId id, Optional<Share> before, Optional<Share> after) {
    sql.defer("DELETE FROM shares WHERE id = ?", id.value());
    sql.defer("DELETE FROM share_items WHERE share_id = ?", id.value());
    sql.defer("DELETE FROM share_columns WHERE share_id = ?", id.value());
    after.ifPresentOrElse(
        share -> insert(sql, share),
        () -> sql.defer("DELETE FROM share_grants WHERE share_id = ?", id.value()));
  }

  private static void insert(Sql sql, Share share) {
    long id = share.id().value();
    sql.append("shares", id, share.name(), Sql.micros(share.createdAt()));
    for (int place = 0; place < share.items().size(); place++) {
      Share.Item item = share.items().get(place);
      sql.append(
          "share_items",
          id,
          place,
          item.object().value(),
          item.kind().name(),
          item.name(),
          item.predicate().orElse(null));
      for (int column = 0; column < item.columns().size(); column++) {
        sql.append(
            "share_columns",
            id,
            place,
            column,
            ColumnKey.encode(Optional.of(item.columns().get(column))));
      }
    }
  }
}
