package dev.tarn.catalog.sharing;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import java.util.Map;
import java.util.Optional;

/** The SQL of shares' names, which are rules of their own so that two cannot take one. */
final class ShareNames implements RuleBook<String, ObjectId> {
  @Override
  public Optional<ObjectId> find(Sql sql, String name) {
    return sql.first(
        "SELECT share_id FROM share_names WHERE name = ?",
        row -> new ObjectId(row.getLong(1)),
        name);
  }

  @Override
  public Map<String, ObjectId> all(Sql sql) {
    return Share.BOOK.all(sql).values().stream().collect(toMap(Share::name, Share::id));
  }

  @Override
  public void write(Sql sql, String name, Optional<ObjectId> before, Optional<ObjectId> after) {
    sql.defer("DELETE FROM share_names WHERE name = ?", name);
    after.ifPresent(id -> sql.append("share_names", name, id.value()));
  }
}
