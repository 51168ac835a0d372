package dev.tarn.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Asks DuckDB for the type of a call that PostgreSQL does not have, and remembers the answers. */
final class TypeProbe {
  private static final int MOST_REMEMBERED = 4096;

  private final Map<String, SqlType> answers = new ConcurrentHashMap<>();

  SqlType typeOf(
      List<Term> operands, Function<List<Term>, String> expression, DuckSession session) {
    if (operands.stream().anyMatch(operand -> TypeRules.isForeign(operand.type()))) {
      return Term.OPAQUE;
    }
    // A constant may decide the type, as a field's name does. A NULL would, so the others are
    // columns.
    List<Term> standIns = new ArrayList<>();
    StringJoiner columns = new StringJoiner(", ", " FROM (SELECT ", ")").setEmptyValue("");
    for (Term operand : operands) {
      if (operand.constant().isPresent()
          || operand.isUntyped()
          || operand.origin() instanceof Term.Closure) {
        standIns.add(
            operand.origin() instanceof Term.Closure closure
                ? operand.withSql(closure.standIn())
                : operand);
      } else {
        columns.add(nullOf(operand.type()) + " AS c" + standIns.size());
        standIns.add(operand.asColumn("c" + standIns.size()));
      }
    }
    String query = "SELECT " + expression.apply(standIns) + columns;
    SqlType type = answers.get(query);
    if (type == null) {
      type =
          describe(query, session)
              .filter(found -> found.size() == 1)
              .map(found -> found.get(0).type())
              .orElse(Term.OPAQUE);
      if (answers.size() > MOST_REMEMBERED) {
        answers.clear();
      }
      answers.put(query, type);
    }
    return type == Simple.UNKNOWN ? Term.OPAQUE : type;
  }

  static String nullOf(SqlType type) {
    return type instanceof SqlType.Struct struct && TypeRules.names(struct).contains("")
        ? TypeRules.parts(struct).stream()
            .map(TypeProbe::nullOf)
            .collect(joining(", ", "row(", ")"))
        : Casts.nativeCast("NULL", type);
  }

  /** What fails to bind here fails again when the whole query binds, and is reported then. */
  static Optional<List<Column>> describe(String sql, DuckSession session) {
    try {
      return Optional.of(session.describe(sql));
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.CANCELED) {
        throw failure;
      }
      return Optional.empty();
    }
  }
}
