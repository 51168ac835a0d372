package dev.tarn.pipeline.mirror;

import dev.tarn.common.Quoting;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.ddl.Layout;
import dev.tarn.pipeline.mirror.state.SourceName;
import dev.tarn.pipeline.mirror.tables.Enrolment;
import dev.tarn.table.schema.Term;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/**
 * A table as a statement lists it.
 *
 * @param schema absent for the source's default
 */
record TableClause(Optional<String> schema, String name, Enrolment.Wish wish) {
  /** Reads {@code [schema.]name}. */
  static TableClause parseName(TokenCursor cursor) {
    String first = cursor.name();
    return cursor.accept(".")
        ? new TableClause(Optional.of(first), cursor.name(), Enrolment.Wish.NONE)
        : new TableClause(Optional.empty(), first, Enrolment.Wish.NONE);
  }

  /** Reads a name, and then EXCEPT, KEY, AS and PARTITIONED BY, each once at most. */
  static TableClause parse(TokenCursor cursor) {
    TableClause named = parseName(cursor);
    List<String> except = List.of();
    List<String> key = List.of();
    Optional<String> alias = Optional.empty();
    List<Term> partitioning = List.of();
    while (true) {
      if (except.isEmpty() && cursor.accept("except")) {
        except = cursor.listInParentheses(cursor::name);
      } else if (key.isEmpty() && cursor.accept("key")) {
        key = cursor.listInParentheses(cursor::name);
      } else if (alias.isEmpty() && cursor.accept("as")) {
        alias = Optional.of(cursor.name());
      } else if (partitioning.isEmpty() && cursor.accept("partitioned", "by")) {
        partitioning = Layout.partitioning(cursor);
      } else {
        return new TableClause(
            named.schema,
            named.name,
            new Enrolment.Wish(new TreeSet<>(except), key, alias, partitioning));
      }
    }
  }

  boolean names(SourceName table) {
    return name.equals(table.name()) && schema.orElse(table.schema()).equals(table.schema());
  }

  String text() {
    return schema
        .map(known -> new SourceName(known, name).text())
        .orElse(Quoting.identifierIfNeeded(name));
  }
}
