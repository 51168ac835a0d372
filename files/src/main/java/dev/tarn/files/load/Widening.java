package dev.tarn.files.load;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.duck.DuckSession;
import dev.tarn.files.convert.Conversion;
import dev.tarn.files.read.Part;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the columns and fields that are too narrow for some values, and would hold them if widened.
 * CSV and JSON declare no types, so only their values can tell.
 */
final class Widening {
  private Widening() {}

  /** Of a plan whose parts are located. */
  static List<LoadTarget.Change> of(DuckSession session, Plan plan) {
    Set<LoadTarget.Change> needed = new LinkedHashSet<>();
    return BadRows.trying(
        session,
        () -> {
          for (Plan.Branch branch : plan.branches()) {
            branch.values().forEach(value -> needed.addAll(of(session, branch.part(), value)));
          }
          return List.copyOf(needed);
        });
  }

  private static List<LoadTarget.Change> of(DuckSession session, Part part, Plan.Value value) {
    SqlType type = value.slot().column().type();
    List<String> path = List.of(value.slot().column().name());
    List<LoadTarget.Change> possible = new ArrayList<>();
    SqlType widest = widened(path, type, possible::add);
    Predicate<SqlType> isTooNarrow =
        narrow -> {
          String sql =
              String.format(
                  "SELECT 1 FROM %s WHERE CASE WHEN problem IS NULL AND %s IS NULL THEN %s = 1 END LIMIT 1",
                  part.sql(), outcome(value, narrow), outcome(value, widest));
          return !session.list(sql, row -> true).isEmpty();
        };
    if (possible.isEmpty() || !isTooNarrow.test(type)) {
      return List.of();
    }
    return possible.stream()
        .filter(change -> isTooNarrow.test(widened(path, type, other -> !other.equals(change))))
        .toList();
  }

  private static String outcome(Plan.Value value, SqlType type) {
    return BadRows.outcome(Conversion.sql(value.field(), value.evidence(), type, false));
  }

  /** The type with those of its possible changes that are wanted. */
  private static SqlType widened(
      List<String> path, SqlType type, Predicate<LoadTarget.Change> wanted) {
    if (type instanceof SqlType.Struct struct) {
      return new SqlType.Struct(
          struct.fields().stream()
              .map(
                  field ->
                      new Column(
                          field.name(),
                          widened(Evolution.within(path, field.name()), field.type(), wanted)))
              .toList());
    } else if (type instanceof SqlType.ArrayOf array) {
      return new SqlType.ArrayOf(
          widened(Evolution.within(path, "element"), array.element(), wanted));
    } else if (type instanceof SqlType.MapOf map) {
      return new SqlType.MapOf(
          map.key(), widened(Evolution.within(path, "value"), map.value(), wanted));
    }
    SqlType widest = widest(type);
    return !widest.equals(type) && wanted.test(new LoadTarget.Change(path, widest, false))
        ? widest
        : type;
  }

  private static SqlType widest(SqlType type) {
    if (type == Simple.SMALLINT || type == Simple.INTEGER) {
      return Simple.BIGINT;
    } else if (type instanceof SqlType.Decimal decimal) {
      return new SqlType.Decimal(SqlType.Decimal.MAX_PRECISION, decimal.scale());
    } else if (type instanceof SqlType.Varchar) {
      return Simple.TEXT;
    }
    return type == Simple.REAL ? Simple.DOUBLE : type;
  }
}
