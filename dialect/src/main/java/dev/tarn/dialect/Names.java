package dev.tarn.dialect;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Resolves the name of a column as PostgreSQL does, and then by DuckDB's further ways. */
final class Names {
  private static final int MOST_QUALIFIERS = 3;

  private Names() {}

  static Optional<Term> resolve(List<String> parts, Scope scope) {
    List<Scope> levels = scope.outward().toList();
    String first = parts.get(0);
    return innermost(levels, level -> qualified(parts, level))
        .or(
            () ->
                innermost(
                    levels,
                    level ->
                        Scope.find(level.columns(), first)
                            .map(column -> fields(column, parts, 1))
                            .or(() -> leftToDuck(parts, level))))
        .or(
            () ->
                innermost(
                    levels,
                    level ->
                        parts.size() == 1
                            ? level.relation(parts).map(Relation::wholeRow)
                            : Optional.empty()))
        .or(
            () ->
                innermost(
                    levels,
                    level ->
                        level.aliases().stream()
                            .filter(alias -> alias.name().equals(first))
                            .findFirst()
                            .map(alias -> fields(alias.value(), parts, 1))));
  }

  private static Optional<Term> innermost(
      List<Scope> levels, Function<Scope, Optional<Term>> lookUp) {
    for (Scope level : levels) {
      Optional<Term> found = lookUp.apply(level);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** Any name may be among the columns that only DuckDB knows. */
  private static Optional<Term> leftToDuck(List<String> parts, Scope level) {
    return level.isComplete()
        ? Optional.empty()
        : Optional.of(fields(Term.column(Quoting.identifier(parts.get(0)), Term.OPAQUE), parts, 1));
  }

  private static Optional<Term> qualified(List<String> parts, Scope level) {
    for (int length = Math.min(MOST_QUALIFIERS, parts.size() - 1); length > 0; length--) {
      Optional<Relation> relation = level.relation(parts.subList(0, length));
      if (relation.isPresent()) {
        Optional<Term> column = Scope.find(relation.get().fields(), parts.get(length));
        if (column.isEmpty() && !relation.get().complete()) {
          column =
              Optional.of(
                  Term.column(
                      relation.get().alias() + "." + Quoting.identifier(parts.get(length)),
                      Term.OPAQUE));
        }
        if (column.isPresent()) {
          return Optional.of(fields(column.get(), parts, length + 1));
        }
      }
    }
    return Optional.empty();
  }

  private static Term fields(Term column, List<String> parts, int from) {
    Term value = column;
    for (String name : parts.subList(from, parts.size())) {
      value = field(value, name);
    }
    return value;
  }

  static Term field(Term value, String name) {
    if (value.type() instanceof SqlType.Struct struct) {
      List<String> names = TypeRules.names(struct);
      int index =
          IntStream.range(0, names.size())
              .filter(
                  i -> name.equalsIgnoreCase(names.get(i).isEmpty() ? "f" + (i + 1) : names.get(i)))
              .findFirst()
              .orElseThrow(
                  () ->
                      new TarnException(
                          ErrorCode.UNDEFINED_COLUMN,
                          "column \"%s\" not found in data type %s",
                          name,
                          struct.sqlName()));
      return Casts.settle(NestedCasts.field(value, struct, index));
    } else if (TypeRules.isJson(value.type())) {
      return TextForms.fromRoutine(
          TextForms.routine("json.field", List.of(value, Literals.of(name, Simple.TEXT))),
          value.type());
    }
    SqlType type =
        value.type() instanceof SqlType.MapOf map
            ? map.value()
            : value.type() == Simple.VARIANT ? Simple.VARIANT : Term.OPAQUE;
    return Term.computed("(" + value.sql() + ")." + Quoting.identifier(name), type);
  }

  static TarnException unknown(List<String> parts, Scope scope) {
    String last = parts.get(parts.size() - 1);
    List<String> qualifier = parts.subList(0, parts.size() - 1);
    if (!qualifier.isEmpty()
        && scope.outward().allMatch(level -> level.relation(qualifier).isEmpty())) {
      return missingRelation(qualifier.get(qualifier.size() - 1));
    }
    TarnException failure =
        new TarnException(
            ErrorCode.UNDEFINED_COLUMN,
            "column %s does not exist",
            qualifier.isEmpty() ? '"' + last + '"' : String.join(".", parts));
    return scope
        .outward()
        .flatMap(level -> level.columns().stream())
        .map(Field::name)
        .filter(
            name ->
                !name.equals(last)
                    && isNear(name.toLowerCase(Locale.ROOT), last.toLowerCase(Locale.ROOT)))
        .findFirst()
        .map(name -> failure.withHint("Perhaps you meant the column %s.", Quoting.identifier(name)))
        .orElse(failure);
  }

  static TarnException missingRelation(String name) {
    return new TarnException(
        ErrorCode.UNDEFINED_TABLE, "missing FROM-clause entry for table \"%s\"", name);
  }

  /** Whether two names differ in one place, by two letters at most and by less than half. */
  private static boolean isNear(String a, String b) {
    int shorter = Math.min(a.length(), b.length());
    int same = 0;
    while (same < shorter && a.charAt(same) == b.charAt(same)) {
      same++;
    }
    for (int back = 1;
        same < shorter && a.charAt(a.length() - back) == b.charAt(b.length() - back);
        back++) {
      same++;
    }
    int different = Math.max(a.length(), b.length()) - same;
    return different <= 2 && different < same;
  }
}
