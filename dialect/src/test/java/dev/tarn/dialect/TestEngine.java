package dev.tarn.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.dialect.value.Exports;
import dev.tarn.dialect.value.TextRows;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckOptions;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.Rows;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.duck.tree.TableReference;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The dialect with just enough around it to run queries on tables that a test defines. */
final class TestEngine implements SessionValues, SessionClock, AutoCloseable {
  static final Instant NOW = Instant.parse("2026-03-01T22:30:00.123456Z");

  final Duck duck = Duck.confined(DuckOptions.spillingTo(Path.of("target", "spill")), List.of());
  final Dialect dialect = new Dialect(duck);
  final DuckSession session = duck.session();
  final Map<String, SqlFunction> functions = new HashMap<>();
  final Map<String, SqlFunction> casts = new HashMap<>();
  final Map<String, SqlFunction> texts = new HashMap<>();

  private final Map<String, List<Column>> tables = new HashMap<>();
  private ZoneId zone = ZoneId.of("UTC");

  /** A query's columns and its rows as text. */
  record Answer(List<Column> columns, List<List<String>> rows) {}

  /** Defines a table from the text of its columns and of its VALUES, which are assigned to them. */
  void create(String name, String columns, String values) {
    TokenCursor definition = new TokenCursor(Lexer.tokens(columns));
    List<Column> table =
        definition.list(() -> new Column(definition.name(), TypeParser.parse(definition)));
    TokenCursor rows = new TokenCursor(Lexer.tokens(values));
    Fragment query = Fragment.of("VALUES");
    query.list(
        rows.list(
            () -> {
              Iterator<Column> target = table.iterator();
              List<List<Token>> cells =
                  rows.listInParentheses(() -> Assignment.of(rows.until(","), target.next()));
              return new Fragment().inParentheses(new Fragment().list(cells).tokens()).tokens();
            }));
    String names =
        table.stream().map(column -> Quoting.identifier(column.name())).collect(joining(", "));
    session.execute(
        "CREATE OR REPLACE TEMP TABLE stored_"
            + name
            + " AS FROM ("
            + translate(query.tokens()).sql()
            + ") v("
            + names
            + ")");
    tables.put(name, table);
  }

  void setTimeZone(String name) {
    zone = ZoneId.of(name);
    session.execute("SET SESSION TimeZone = " + Quoting.literal(name));
  }

  QueryTree parse(String sql) {
    return dialect.parse(Lexer.tokens(sql), session);
  }

  Translation translate(String sql) {
    return translate(Lexer.tokens(sql));
  }

  Translation translate(List<Token> tokens) {
    QueryTree tree = dialect.parse(tokens, session);
    dialect.check(tree, this);
    for (TableReference reference : tree.tableReferences()) {
      String name = reference.name().get(reference.name().size() - 1);
      if (!tables.containsKey(name)) {
        throw new TarnException(ErrorCode.UNDEFINED_TABLE, "relation \"%s\" does not exist", name);
      }
      reference.bind("stored_" + name, tables.get(name), reference.name());
    }
    return dialect.translate(tree, this, session);
  }

  Answer run(String sql) {
    Translation translation = translate(sql);
    List<Column> columns =
        translation.present(session.describe(translation.sql())).stream()
            .map(
                column ->
                    column.type() == Simple.UNKNOWN
                        ? new Column(column.name(), Simple.TEXT)
                        : column)
            .toList();
    return read(translation.sql(), columns);
  }

  /** Runs DuckDB's SQL as it is. */
  Answer read(String sql, List<Column> columns) {
    List<Integer> places = IntStream.range(0, columns.size()).boxed().toList();
    String exported =
        "SELECT "
            + places.stream()
                .map(i -> Exports.exportable("c" + i, columns.get(i).type()))
                .collect(joining(", "))
            + " FROM ("
            + sql
            + ") r("
            + places.stream().map(i -> "c" + i).collect(joining(", "))
            + ")";
    try (Rows rows = session.stream(exported).presentedAs(columns, () -> {})) {
      return new Answer(columns, new TextRows(rows, zone).toList());
    }
  }

  /** The rows, each with bars between its values. */
  List<String> rows(String sql) {
    return run(sql).rows().stream()
        .map(row -> row.stream().map(value -> value == null ? "NULL" : value).collect(joining("|")))
        .toList();
  }

  @Override
  public SessionClock clock() {
    return this;
  }

  @Override
  public Instant transactionStart() {
    return NOW;
  }

  @Override
  public Instant statementStart() {
    return NOW.plusSeconds(1);
  }

  @Override
  public ZoneId timeZone() {
    return zone;
  }

  @Override
  public Optional<SqlFunction> function(String name) {
    return Optional.ofNullable(functions.get(name));
  }

  @Override
  public Optional<SqlFunction> castTo(String type) {
    return Optional.ofNullable(casts.get(type));
  }

  @Override
  public Optional<SqlFunction> textOf(String type) {
    return Optional.ofNullable(texts.get(type));
  }

  @Override
  public void close() {
    session.close();
    duck.close();
  }
}
