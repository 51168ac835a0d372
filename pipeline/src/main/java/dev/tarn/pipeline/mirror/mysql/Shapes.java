package dev.tarn.pipeline.mirror.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Fill;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Reads the shapes of tables as they are now. MySQL has no ids, so they are taken over by name.
 * Only {@link Lineage} can tell whether a name still means the same column.
 */
record Shapes(Server server) {
  /** A column as the server lists it. */
  private record Listed(String name, Declared type) {}

  /** With {@code known} as in {@code Source.tables}. */
  List<SourceTable> inSchema(String schema, List<SourceTable> known) {
    if (server
        .rows("SELECT 1 FROM information_schema.schemata WHERE schema_name = ?", schema)
        .isEmpty()) {
      throw new TarnException(
              ErrorCode.UNDEFINED_SCHEMA,
              "database \"%s\" does not exist in catalog \"%s\"",
              schema,
              server.source().name())
          .withHint("A database on which the user has no privilege is hidden from it.");
    }
    return read(schema, known, "", schema);
  }

  /** Without those that are gone. */
  List<SourceTable> now(List<SourceTable> tables) {
    Set<String> ids = tables.stream().map(SourceTable::id).collect(toSet());
    return tables.stream()
        .map(SourceTable::schema)
        .distinct()
        .flatMap(schema -> read(schema, tables, "", schema).stream())
        .filter(table -> ids.contains(table.id()))
        .toList();
  }

  Optional<SourceTable> now(SourceTable table) {
    return read(table.schema(), List.of(table), " AND table_name = ?", table.schema(), table.name())
        .stream()
        .filter(found -> found.id().equals(table.id()))
        .findAny();
  }

  private List<SourceTable> read(
      String schema, List<SourceTable> known, String condition, String... parameters) {
    String where = " WHERE table_schema = ?" + condition;
    Map<String, List<List<String>>> columns =
        byTable(
            "SELECT table_name, column_name, column_type, extra FROM information_schema.columns"
                + where
                + " ORDER BY ordinal_position",
            parameters);
    Map<String, List<List<String>>> keys =
        byTable(
            "SELECT table_name, column_name FROM information_schema.statistics"
                + where
                + " AND index_name = 'PRIMARY' ORDER BY seq_in_index",
            parameters);
    Map<TableName, SourceTable> earlier =
        known.stream().collect(toMap(TableName::of, table -> table, (first, second) -> second));
    return server
        .rows(
            "SELECT table_name FROM information_schema.tables"
                + where
                + " AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')",
            parameters)
        .stream()
        .map(row -> row.get(0))
        .filter(columns::containsKey)
        .sorted()
        .map(
            name ->
                shape(
                    earlier.getOrDefault(
                        new TableName(schema, name),
                        new SourceTable(
                            UUID.randomUUID().toString(),
                            schema,
                            name,
                            List.of(),
                            List.of(),
                            true,
                            "0")),
                    requireNonNull(columns.get(name)).stream()
                        .map(
                            row ->
                                new Listed(
                                    row.get(1),
                                    Declared.parse(row.get(2))
                                        .withAutoIncrement(row.get(3).contains("auto_increment"))))
                        .toList(),
                    keys.getOrDefault(name, List.of()).stream().map(row -> row.get(1)).toList()))
        .toList();
  }

  private Map<String, List<List<String>>> byTable(String sql, String... parameters) {
    return server.rows(sql, parameters).stream().collect(groupingBy(row -> row.get(0)));
  }

  private static SourceTable shape(SourceTable earlier, List<Listed> listed, List<String> key) {
    List<SourceColumn> columns =
        listed.stream()
            .map(
                column ->
                    new SourceColumn(
                        folded(column.name()),
                        column.name(),
                        column.type().lakeType(),
                        Fill.UNKNOWN,
                        column.type().notes()))
            .toList();
    List<String> names = columns.stream().map(SourceColumn::id).toList();
    return new Lineup(earlier)
        .identify(
            new SourceTable(
                earlier.id(),
                earlier.schema(),
                earlier.name(),
                columns,
                key.stream().map(Shapes::folded).filter(names::contains).toList(),
                true,
                earlier.notes()));
  }

  /** The names of columns are the same in any case. */
  static String folded(String column) {
    return column.toLowerCase(Locale.ROOT);
  }
}
