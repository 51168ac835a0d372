package dev.tarn.catalog.audit;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.store.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads and prunes the logs' tables, a bounded number of rows at a time. */
final class LogRows {
  private static final int PAGE = 1000;

  private final Database database;

  LogRows(Database database) {
    this.database = database;
  }

  /** Visits the records in the order of their time. */
  <T> void forEach(
      Log log, Search search, Sql.RowReader<T> reader, Function<T, Act> actOf, Consumer<T> action) {
    // No record has a name that cannot be stored.
    if (search.user().filter(name -> !Step.isStorable(name)).isPresent()) {
      return;
    }
    String sql =
        "SELECT * FROM %s WHERE (at, id) > (?, ?) AND at <= ?%s%s ORDER BY at, id LIMIT %d"
            .formatted(
                log.table(),
                search.role().isPresent() ? " AND role_id = ?" : "",
                search.user().isPresent() ? " AND user_name = ?" : "",
                PAGE);
    List<Object> parameters = new ArrayList<>(List.of(search.first(), -1L, search.last()));
    search.role().map(RoleId::value).ifPresent(parameters::add);
    search.user().ifPresent(parameters::add);
    List<T> page;
    do {
      page = database.reader().list(sql, reader, parameters.toArray());
      for (T record : page) {
        action.accept(record);
        parameters.set(0, Sql.micros(actOf.apply(record).at()));
        parameters.set(1, actOf.apply(record).id());
      }
    } while (page.size() == PAGE);
  }

  /** Deletes the stretch's oldest records, and returns whether it had any. */
  boolean deleteSome(Log log, Log.Stretch stretch) {
    List<Long> times =
        database
            .reader()
            .list(
                "SELECT at FROM %s WHERE at >= ? AND at < ? ORDER BY at LIMIT %d"
                    .formatted(log.table(), PAGE),
                row -> row.getLong(1),
                stretch.first(),
                stretch.end());
    if (!times.isEmpty()) {
      database.aside(
          sql ->
              sql.defer(
                  "DELETE FROM " + log.table() + " WHERE at >= ? AND at <= ?",
                  stretch.first(),
                  times.get(times.size() - 1)));
    }
    return !times.isEmpty();
  }
}
