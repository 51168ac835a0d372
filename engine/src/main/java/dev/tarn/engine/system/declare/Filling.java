package dev.tarn.engine.system.declare;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.system.declare.Declaration.Field;
import dev.tarn.engine.system.declare.Declaration.Row;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.duckdb.DuckDBAppender;

/**
 * Gives one query the rows of a declared relation. If any of it is lazy, a view takes the place of
 * the table, and calls back with the number of a row for what was left out.
 */
final class Filling<O, R> {
  private final Declaration<O, R> declaration;
  private final Callbacks.Scope scope;
  private final DuckSession session;
  private final boolean lazy;
  private final List<Row<O, R>> kept = new ArrayList<>();

  Filling(Declaration<O, R> declaration, Callbacks.Scope scope) {
    this.declaration = declaration;
    this.scope = scope;
    this.session = scope.session();
    this.lazy =
        declaration.condition().isPresent() || declaration.fields().stream().anyMatch(Field::lazy);
  }

  /** Fills an empty temporary table that has the relation's columns. */
  void fill(String table, Supplier<Filter> filter) {
    String target = lazy ? putBehindView(table) : table;
    session.call(
        connection -> {
          try (DuckDBAppender appender = connection.createAppender("temp", "main", target)) {
            declaration.forEachRow(scope.inventory(), filter, row -> append(appender, row));
          }
          return target;
        });
  }

  private String putBehindView(String table) {
    String view = Quoting.identifier(table);
    String stored = table + "_rows";
    String values = declaration.fields().stream().map(this::select).collect(joining(", "));
    String condition =
        declaration
            .condition()
            .map(test -> " WHERE " + ask(Simple.BOOLEAN, row -> test.test(row.item())))
            .orElse("");
    session.execute(
        "CREATE TEMP TABLE "
            + Quoting.identifier(stored)
            + " AS SELECT *, 0 AS row_index FROM "
            + view);
    session.execute("DROP TABLE " + view);
    session.execute(
        "CREATE TEMP VIEW "
            + view
            + " AS SELECT "
            + values
            + " FROM "
            + Quoting.identifier(stored)
            + condition);
    return stored;
  }

  private String select(Field<O, R> field) {
    String name = Quoting.identifier(field.column().name());
    return field.lazy() ? ask(field.column().type(), field.value()) + " AS " + name : name;
  }

  private String ask(SqlType type, Function<Row<O, R>, Object> value) {
    return scope.sql(
        type,
        List.of("row_index"),
        arguments -> value.apply(kept.get(Integer.parseInt(arguments.get(0).orElseThrow()))));
  }

  private void append(DuckDBAppender appender, Row<O, R> row) {
    session.cancellation().check();
    // A failure amid a row would leave the appender unable to close, so the values come first.
    List<Object> values =
        declaration.fields().stream()
            .map(field -> field.lazy() ? Optional.empty() : field.value().apply(row))
            .toList();
    try {
      appender.beginRow();
      for (int i = 0; i < values.size(); i++) {
        append(appender, declaration.fields().get(i).column().type(), values.get(i));
      }
      if (lazy) {
        appender.append(kept.size());
        kept.add(row);
      }
      appender.endRow();
    } catch (SQLException failure) {
      throw DuckErrors.translate(failure);
    }
  }

  private static void append(DuckDBAppender appender, SqlType type, Object value)
      throws SQLException {
    if (value instanceof Optional<?> optional) {
      if (optional.isPresent()) {
        append(appender, type, optional.get());
      } else {
        appender.appendNull();
      }
    } else if (value instanceof Number number) {
      switch ((Simple) CatalogTypes.stored(type)) {
        case SMALLINT -> appender.append(number.shortValue());
        case INTEGER -> appender.append(number.intValue());
        case REAL -> appender.append(number.floatValue());
        default -> appender.append(number.longValue());
      }
    } else if (value instanceof Boolean truth) {
      appender.append(truth);
    } else if (value instanceof Instant instant) {
      appender.append(instant.atOffset(ZoneOffset.UTC));
    } else if (value instanceof List<?> list) {
      appender.append(list);
    } else if (value instanceof Map<?, ?> map) {
      appender.append(map);
    } else {
      appender.append((String) value);
    }
  }
}
