package dev.tarn.pipeline.mirror.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A mirror in memory, which keeps to what a source may expect of one. A row is its texts by column
 * id.
 */
final class Replica implements Changes, AutoCloseable {
  private final Source source;
  private final Map<String, Held> tables = new LinkedHashMap<>();
  private final List<Runnable> transaction = new ArrayList<>();
  private final Set<String> stale = new HashSet<>();
  private final List<String> recopies = new ArrayList<>();
  private Position position;
  private Feed feed;

  private static final class Held {
    SourceTable shape;
    Position since;
    List<Map<String, String>> rows;
  }

  Replica(Function<Function<SourceTable, Past>, Source> sources, String schema) throws IOException {
    source = sources.apply(this::past);
    source.requireFit();
    position = source.start();
    copy(source.tables(schema, List.of()));
  }

  private Past past(SourceTable table) {
    return new Past(
        Optional.ofNullable(tables.get(table.id()))
            .map(held -> held.since.isAfter(position) ? held.since : position),
        false);
  }

  private void copy(List<SourceTable> shapes) throws IOException {
    try (Snapshot snapshot = source.snapshot(shapes)) {
      assertThat(position.isAfter(snapshot.position())).isFalse();
      shapes.forEach(shape -> tables.remove(shape.id()));
      for (SourceTable shape : snapshot.tables()) {
        Held held = new Held();
        held.shape = shape;
        held.since = snapshot.position();
        held.rows = read(snapshot, shape);
        tables.put(shape.id(), held);
      }
    }
  }

  private static List<Map<String, String>> read(Snapshot snapshot, SourceTable shape)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    snapshot.copy(shape, shape.columns(), out);
    List<Map<String, String>> rows = new ArrayList<>();
    List<String> values = new ArrayList<>();
    Matcher field =
        Pattern.compile("\\G(?:((?:\"[^\"]*+\")++)|([^,\n\"]*+))([,\n])")
            .matcher(out.toString(UTF_8));
    while (field.find()) {
      String quoted = field.group(1);
      values.add(
          quoted != null
              ? quoted.substring(1, quoted.length() - 1).replace("\"\"", "\"")
              : field.group(2).isEmpty() ? null : field.group(2));
      if (field.group(3).equals("\n")) {
        rows.add(byId(shape, new Row(values.toArray(String[]::new))));
        values.clear();
      }
    }
    return rows;
  }

  private static Map<String, String> byId(SourceTable shape, Row row) {
    assertThat(row.size()).isEqualTo(shape.columns().size());
    Map<String, String> values = new HashMap<>();
    for (int i = 0; i < row.size(); i++) {
      values.put(shape.columns().get(i).id(), row.value(i));
    }
    return values;
  }

  /** Follows up to the source's present, and requires each table to equal a fresh copy. */
  void catchUp() throws IOException {
    Position target = source.start();
    Instant deadline = Instant.now().plus(Patience.LONGEST);
    while (target.isAfter(position)) {
      assertThat(Instant.now()).as("%s reaches %s", position, target).isBefore(deadline);
      poll();
    }
    try (Snapshot snapshot =
        source.snapshot(tables.values().stream().map(held -> held.shape).toList())) {
      assertThat(snapshot.tables()).hasSameSizeAs(tables.values());
      for (SourceTable shape : snapshot.tables()) {
        Held held = tables.get(shape.id());
        assertThat(described(held.shape)).isEqualTo(described(shape));
        assertThat(held.shape.key()).isEqualTo(shape.key());
        assertThat(lines(shape, held.rows))
            .as(shape.name())
            .isEqualTo(lines(shape, read(snapshot, shape)));
      }
    }
  }

  private static List<String> described(SourceTable shape) {
    return shape.columns().stream()
        .map(column -> column.id() + " " + column.name() + " " + column.type())
        .toList();
  }

  void poll() throws IOException {
    if (feed == null) {
      feed =
          source.follow(
              position,
              tables.values().stream().map(held -> new Followed(held.shape, held.since)).toList());
    }
    feed.poll(this, Duration.ofMillis(50));
    if (!stale.isEmpty()) {
      disconnect();
      copy(stale.stream().map(id -> tables.get(id).shape).toList());
      stale.clear();
    }
  }

  /** The next poll begins anew at the last commit. */
  void disconnect() {
    if (feed != null) {
      feed.close();
      feed = null;
    }
    transaction.clear();
  }

  /** The reasons given since the last call. */
  List<String> recopies() {
    List<String> reasons = List.copyOf(recopies);
    recopies.clear();
    return reasons;
  }

  Optional<SourceTable> shape(String name) {
    return tables.values().stream()
        .map(held -> held.shape)
        .filter(shape -> shape.name().equals(name))
        .findAny();
  }

  /** Sorted, each with {@code |} between its values. */
  List<String> rows(String name) {
    SourceTable shape = shape(name).orElseThrow();
    return lines(shape, tables.get(shape.id()).rows);
  }

  private static List<String> lines(SourceTable shape, List<Map<String, String>> rows) {
    return rows.stream()
        .map(
            row ->
                shape.columns().stream()
                    .map(column -> requireNonNullElse(row.get(column.id()), "NULL"))
                    .collect(joining("|")))
        .sorted()
        .toList();
  }

  private void later(String table, Consumer<Held> change) {
    transaction.add(() -> change.accept(tables.get(table)));
  }

  @Override
  public void insert(String table, Row row) {
    later(table, held -> held.rows.add(byId(held.shape, row)));
  }

  @Override
  public void update(String table, Row before, Row after) {
    delete(table, before);
    insert(table, after);
  }

  @Override
  public void delete(String table, Row before) {
    later(
        table,
        held ->
            assertThat(held.rows.remove(byId(held.shape, before)))
                .as("%s is in %s", byId(held.shape, before), held.rows)
                .isTrue());
  }

  @Override
  public void truncate(String table) {
    later(table, held -> held.rows.clear());
  }

  @Override
  public void reshape(SourceTable table) {
    List<SourceColumn> added =
        table.columns().stream()
            .filter(column -> tables.get(table.id()).shape.column(column.id()).isEmpty())
            .toList();
    if (added.stream().anyMatch(column -> !column.fill().known())) {
      recopy(table.id(), "an unknown fill");
    }
    later(
        table.id(),
        held -> {
          held.shape = table;
          for (Map<String, String> row : held.rows) {
            row.keySet().removeIf(id -> table.column(id).isEmpty());
            added.forEach(column -> row.put(column.id(), column.fill().text().orElse(null)));
          }
        });
  }

  @Override
  public void recopy(String table, String reason) {
    stale.add(table);
    recopies.add(reason);
  }

  @Override
  public void dropped(String table) {
    transaction.add(() -> tables.remove(table));
  }

  @Override
  public void commit(Position after, Instant time) {
    assertThat(after.isAfter(position)).isTrue();
    if (stale.isEmpty()) {
      transaction.forEach(Runnable::run);
      position = after;
    }
    transaction.clear();
  }

  @Override
  public void idle(Position at) {
    assertThat(transaction).isEmpty();
    assertThat(position.isAfter(at)).isFalse();
    position = stale.isEmpty() ? at : position;
  }

  @Override
  public void close() {
    disconnect();
    source.close();
  }
}
