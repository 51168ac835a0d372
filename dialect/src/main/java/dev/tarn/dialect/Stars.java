package dev.tarn.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.Expression.Named;
import dev.tarn.duck.tree.Expression.Star;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Expands {@code *} where the columns are known, and else writes it for DuckDB. */
final class Stars {
  private final Expressions expressions;
  private final Scope scope;

  Stars(Expressions expressions) {
    this.expressions = expressions;
    this.scope = expressions.scope();
  }

  Optional<List<Field>> expand(Star star) {
    return star.columns() ? Optional.empty() : columns(star).map(columns -> edited(columns, star));
  }

  private Optional<List<Field>> columns(Star star) {
    if (star.relation().isEmpty()) {
      if (scope.relations().isEmpty()) {
        throw new TarnException(
                ErrorCode.SYNTAX_ERROR, "SELECT * with no tables specified is not valid")
            .at(star.position());
      }
      return Optional.of(scope.columns()).filter(unused -> scope.isComplete());
    }
    Optional<Relation> relation = relation(star.relation());
    if (relation.isPresent()) {
      return relation.filter(Relation::complete).map(Relation::fields);
    }
    Term value =
        Names.resolve(List.of(star.relation()), scope)
            .orElseThrow(() -> Names.missingRelation(star.relation()).at(star.position()));
    return value.type() instanceof SqlType.Struct struct
        ? Optional.of(
            TypeRules.names(struct).stream()
                .map(name -> new Field(name, Names.field(value, name)))
                .toList())
        : Optional.empty();
  }

  private List<Field> edited(List<Field> columns, Star star) {
    List<Field> fields = new ArrayList<>(columns);
    for (Expression.Name excluded : star.excluded()) {
      fields.removeAll(matching(columns, excluded));
    }
    for (Named replacement : star.replaced()) {
      List<Field> replaced =
          matching(columns, new Expression.Name(List.of(replacement.name()), star.position()));
      fields.replaceAll(
          field ->
              replaced.contains(field)
                  ? new Field(field.name(), expressions.translate(replacement.value()))
                  : field);
    }
    for (Named renaming : star.renamed()) {
      List<Field> renamed = matching(columns, (Expression.Name) renaming.value());
      fields.replaceAll(
          field -> renamed.contains(field) ? new Field(renaming.name(), field.value()) : field);
    }
    if (fields.isEmpty()) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "the select list has no column left")
          .at(star.position());
    }
    return fields;
  }

  private List<Field> matching(List<Field> columns, Expression.Name name) {
    List<String> parts = name.parts();
    Predicate<Field> named =
        parts.size() == 1
            ? field -> field.name().equals(parts.get(0))
            : field -> field.value().equals(expressions.translate(name));
    List<Field> found = columns.stream().filter(named).toList();
    if (found.isEmpty()) {
      throw Names.unknown(parts, scope).at(name.position());
    }
    return found;
  }

  private Optional<Relation> relation(String name) {
    return scope.outward().flatMap(level -> level.relation(List.of(name)).stream()).findFirst();
  }

  String sql(Star star) {
    expressions.context().uses().leaveToDuck();
    if (star.selector().isPresent()) {
      return "COLUMNS("
          + new Expressions(expressions.context(), scope).translate(star.selector().get()).sql()
          + ")";
    }
    String sql =
        (star.relation().isEmpty()
                ? ""
                : relation(star.relation())
                        .map(Relation::alias)
                        .orElse(Quoting.identifier(star.relation()))
                    + ".")
            + "*"
            + list("EXCLUDE", star.excluded(), Stars::name)
            + list(
                "REPLACE",
                star.replaced(),
                named ->
                    expressions.translate(named.value()).sql()
                        + " AS "
                        + Quoting.identifier(named.name()))
            + list(
                "RENAME",
                star.renamed(),
                named ->
                    name((Expression.Name) named.value())
                        + " AS "
                        + Quoting.identifier(named.name()));
    return star.columns() ? "COLUMNS(" + sql + ")" : sql;
  }

  private static String name(Expression.Name name) {
    return name.parts().stream().map(Quoting::identifier).collect(joining("."));
  }

  private static <T> String list(String keyword, List<T> items, Function<T, String> sql) {
    return items.isEmpty()
        ? ""
        : items.stream().map(sql).collect(joining(", ", " " + keyword + " (", ")"));
  }
}
