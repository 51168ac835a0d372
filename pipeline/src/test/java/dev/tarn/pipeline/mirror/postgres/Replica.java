package dev.tarn.pipeline.mirror.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.Quoting;
import dev.tarn.pipeline.mirror.source.Changes;
import dev.tarn.pipeline.mirror.source.Feed;
import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.Row;
import dev.tarn.pipeline.mirror.source.Snapshot;
import dev.tarn.pipeline.mirror.source.Source;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.testing.Patience;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The plainest mirror of schema public: rows in memory, as text by column id. */
final class Replica implements Changes, AutoCloseable {
  /** Why tables were to be copied again, or that they were dropped. */
  final List<String> told = new ArrayList<>();

  final Source source;
  Position position;
  private final SourceDatabase database;
  private final Map<String, Followed> tables = new LinkedHashMap<>();
  private final Map<String, List<Map<String, String>>> rows = new HashMap<>();
  private final List<Map.Entry<String, Runnable>> open = new ArrayList<>();
  private Feed feed;

  Replica(SourceDatabase database) throws IOException {
    this.database = database;
    source = database.source();
    source.requireFit();
    List<SourceTable> all = source.tables("public", List.of());
    source.track(all);
    position = source.start();
    copy(all);
  }

  void copy(List<SourceTable> some) throws IOException {
    try (Snapshot snapshot = source.snapshot(some)) {
      for (SourceTable table : snapshot.tables()) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        snapshot.copy(table, table.columns(), out);
        tables.put(table.id(), new Followed(table, snapshot.position()));
        rows.put(table.id(), new ArrayList<>());
        for (List<String> row : parse(out.toString(UTF_8))) {
          rows.get(table.id()).add(byId(table.id(), new Row(row.toArray(String[]::new))));
        }
      }
    }
  }

  private static List<List<String>> parse(String csv) {
    List<List<String>> all = new ArrayList<>();
    List<String> row = new ArrayList<>();
    Matcher field =
        Pattern.compile("(?:\"((?:[^\"]++|\"\")*+)\"|([^,\\n]*+))([,\\n])").matcher(csv);
    while (field.find()) {
      row.add(
          field.group(1) != null
              ? field.group(1).replace("\"\"", "\"")
              : field.group(2).isEmpty() ? null : field.group(2));
      if (field.group(3).equals("\n")) {
        all.add(row);
        row = new ArrayList<>();
      }
    }
    return all;
  }

  Feed feed() {
    if (feed == null) {
      feed = source.follow(position, List.copyOf(tables.values()));
    }
    return feed;
  }

  void poll() {
    feed().poll(this, Duration.ofMillis(50));
  }

  /** Reads everything up to now. A new feed tells at once how far the log is. */
  void catchUp() throws Exception {
    Position now = Lsns.position(database.value("SELECT pg_current_wal_insert_lsn()"));
    close();
    Patience.eventually(
        () -> {
          poll();
          assertThat(position.order()).isGreaterThan(now.order());
        });
  }

  SourceTable table(String name) {
    return tables.values().stream()
        .map(Followed::table)
        .filter(table -> table.name().equals(name))
        .findAny()
        .orElseThrow();
  }

  List<List<String>> rows(String name) {
    SourceTable table = table(name);
    return rows.get(table.id()).stream()
        .map(row -> table.columns().stream().map(column -> row.get(column.id())).toList())
        .toList();
  }

  void assertEqualsSource(String name) throws SQLException {
    assertThat(told).isEmpty();
    String columns =
        table(name).columns().stream()
            .map(column -> Quoting.identifier(column.name()))
            .collect(joining(", "));
    assertThat(rows(name))
        .containsExactlyInAnyOrderElementsOf(
            database.rows("SELECT " + columns + " FROM " + Quoting.identifier(name)));
  }

  private Map<String, String> byId(String table, Row row) {
    List<SourceColumn> columns = tables.get(table).table().columns();
    assertThat(row.size()).isEqualTo(columns.size());
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i < row.size(); i++) {
      if (!row.isUnchanged(i)) {
        values.put(columns.get(i).id(), row.value(i));
      }
    }
    return values;
  }

  private Map<String, String> take(String id, Row row) {
    SourceTable table = tables.get(id).table();
    Map<String, String> sought = byId(id, row);
    if (!table.wholeOldRows()) {
      sought.keySet().retainAll(table.key());
    }
    Map<String, String> found =
        rows.get(id).stream()
            .filter(old -> old.entrySet().containsAll(sought.entrySet()))
            .findFirst()
            .orElseThrow();
    rows.get(id).remove(found);
    return found;
  }

  private void atCommit(String table, Runnable change) {
    open.add(Map.entry(table, change));
  }

  @Override
  public void insert(String table, Row row) {
    atCommit(table, () -> rows.get(table).add(byId(table, row)));
  }

  @Override
  public void update(String table, Row before, Row after) {
    atCommit(
        table,
        () -> {
          Map<String, String> row = take(table, before == null ? after : before);
          row.putAll(byId(table, after));
          rows.get(table).add(row);
        });
  }

  @Override
  public void delete(String table, Row before) {
    atCommit(table, () -> take(table, before));
  }

  @Override
  public void truncate(String table) {
    atCommit(table, () -> rows.get(table).clear());
  }

  @Override
  public void reshape(SourceTable table) {
    atCommit(
        table.id(),
        () -> {
          Followed old = tables.get(table.id());
          tables.put(table.id(), new Followed(table, old.held()));
          for (SourceColumn column : table.columns()) {
            if (old.table().column(column.id()).isEmpty()) {
              rows.get(table.id())
                  .forEach(row -> row.put(column.id(), column.fill().text().orElse(null)));
            }
          }
        });
  }

  @Override
  public void recopy(String table, String reason) {
    told.add(reason);
  }

  @Override
  public void dropped(String table) {
    told.add("dropped");
  }

  @Override
  public void commit(Position at, Instant time) {
    open.stream()
        .filter(change -> at.isAfter(tables.get(change.getKey()).held()))
        .forEach(change -> change.getValue().run());
    open.clear();
    idle(at);
  }

  @Override
  public void idle(Position at) {
    assertThat(open).isEmpty();
    assertThat(at.order()).isGreaterThan(position.order());
    position = at;
  }

  /** Disconnects, until the next poll. */
  @Override
  public void close() {
    if (feed != null) {
      feed.close();
      feed = null;
      open.clear();
    }
  }
}
