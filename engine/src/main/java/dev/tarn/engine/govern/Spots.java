package dev.tarn.engine.govern;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.guard.Spot;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.RuleRow;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.table.Table;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the columns and fields that rules are put on, in one version of a table. */
public final class Spots {
  private Spots() {}

  public static Spot at(Table table, List<String> path) {
    return new Spot(
        table
            .fieldId(path)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.UNDEFINED_COLUMN,
                        "column \"%s\" of relation \"%s\" does not exist",
                        String.join(".", path),
                        table.entry().name())),
        text(path));
  }

  /** By its id, or else by its name. */
  public static Optional<List<String>> find(Table table, Spot spot) {
    return table.pathOf(spot.field()).or(() -> Optional.of(lastPath(spot)).filter(table::hasField));
  }

  /** Where it is, or else where it was. */
  public static List<String> shown(Table table, Spot spot) {
    return find(table, spot).orElseGet(() -> lastPath(spot));
  }

  static List<String> lastPath(Spot spot) {
    return new TokenCursor(Lexer.tokens(spot.path())).dottedName();
  }

  static String text(List<String> path) {
    return path.stream().map(Quoting::identifier).collect(joining("."));
  }

  static SqlType typeAt(Table table, List<String> path) {
    SqlType type = table.definition().find(path.get(0)).orElseThrow().type();
    for (String name : path.subList(1, path.size())) {
      type =
          parts(type).stream()
              .filter(part -> part.name().equals(name))
              .findAny()
              .orElseThrow()
              .type();
    }
    return type;
  }

  /** A type's fields, under Iceberg's names for those of a list or a map. */
  public static List<Column> parts(SqlType type) {
    if (type instanceof SqlType.ArrayOf array) {
      return List.of(new Column("element", array.element()));
    } else if (type instanceof SqlType.MapOf map) {
      return List.of(new Column("key", map.key()), new Column("value", map.value()));
    }
    return type instanceof SqlType.Struct struct ? struct.fields() : List.of();
  }

  public static List<String> below(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }

  /** SQL for a field of a struct. */
  public static String fieldSql(String struct, String name) {
    return "struct_extract(" + struct + ", " + Quoting.literal(name) + ")";
  }

  /**
   * SQL for the value at a path within a column. It is absent if a list or a map lies on the way.
   */
  public static Optional<RuleRow.Value> within(RuleRow.Value column, List<String> path) {
    RuleRow.Value value = column;
    for (String name : path.subList(1, path.size())) {
      if (!(value.type() instanceof SqlType.Struct struct)) {
        return Optional.empty();
      }
      SqlType type =
          struct.fields().stream()
              .filter(field -> field.name().equals(name))
              .findAny()
              .orElseThrow()
              .type();
      value = new RuleRow.Value(column.name(), type, fieldSql(value.sql(), name));
    }
    return Optional.of(value);
  }
}
