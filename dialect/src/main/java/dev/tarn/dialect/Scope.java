package dev.tarn.dialect;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.syntax.Markers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What names mean at one level of a query.
 *
 * @param columns those that need no qualifier, in the order of {@code *}
 * @param aliases the select list's names, which DuckDB lets other expressions use
 * @param commonTables the definitions and columns of the common tables that begin at this level
 */
record Scope(
    Optional<Scope> parent,
    List<Relation> relations,
    List<Field> columns,
    List<Field> aliases,
    Map<Integer, CommonTable> commonTables) {
  /** Follows a name that had to be made unique for DuckDB. */
  static final String RENAMED = Markers.INTERNAL + "_";

  /** A translated table of a WITH clause. While it is being defined, its definition is empty. */
  record CommonTable(String definition, List<Field> fields, boolean complete) {}

  static Scope root() {
    return new Scope(
        Optional.empty(), List.of(), List.of(), new ArrayList<>(), new LinkedHashMap<>());
  }

  Scope inner(List<Relation> relations, List<Field> columns) {
    return new Scope(
        Optional.of(this), relations, columns, new ArrayList<>(), new LinkedHashMap<>());
  }

  Stream<Scope> outward() {
    return Stream.iterate(
            Optional.of(this), Optional::isPresent, scope -> scope.flatMap(Scope::parent))
        .flatMap(Optional::stream);
  }

  boolean isComplete() {
    return relations.stream().allMatch(Relation::complete);
  }

  CommonTable commonTable(int id) {
    return outward()
        .map(scope -> scope.commonTables.get(id))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  /** A WITH clause under which a query of this scope binds alone. */
  String withClause() {
    List<String> definitions = new ArrayList<>();
    outward()
        .forEach(
            scope ->
                definitions.addAll(
                    0,
                    scope.commonTables.values().stream()
                        .map(CommonTable::definition)
                        .filter(sql -> !sql.isEmpty())
                        .toList()));
    return definitions.isEmpty() ? "" : "WITH RECURSIVE " + String.join(", ", definitions) + " ";
  }

  /** An alias that hides none in reach, so that a qualified column can only mean one thing. */
  String freshAlias(String wanted) {
    List<String> taken =
        outward().flatMap(scope -> scope.relations.stream()).map(Relation::alias).toList();
    String alias = Quoting.identifier(wanted);
    return wanted.isEmpty() || taken.stream().anyMatch(alias::equalsIgnoreCase)
        ? Quoting.identifier(wanted + RENAMED + taken.size())
        : alias;
  }

  Optional<Relation> relation(List<String> qualifier) {
    List<Relation> found =
        relations.stream().filter(relation -> relation.answersTo(qualifier)).toList();
    if (found.size() > 1) {
      throw new TarnException(
          ErrorCode.AMBIGUOUS_ALIAS,
          "table reference \"%s\" is ambiguous",
          String.join(".", qualifier));
    }
    return found.stream().findFirst();
  }

  static Optional<Term> find(List<Field> fields, String name) {
    Term found = null;
    for (Field field : fields) {
      if (field.name().equals(name)) {
        if (found != null) {
          throw new TarnException(
              ErrorCode.AMBIGUOUS_COLUMN, "column reference \"%s\" is ambiguous", name);
        }
        found = field.value();
      }
    }
    return Optional.ofNullable(found);
  }
}
