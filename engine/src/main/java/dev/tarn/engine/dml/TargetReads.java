package dev.tarn.engine.dml;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.TableRead;
import java.util.List;
import java.util.Optional;

/**
 * What a statement's author wrote that can read the table which it changes. As in PostgreSQL, that
 * takes SELECT as soon as it names a column, or a WHERE clause could ask after hidden values.
 *
 * @param others the FROM or USING list
 */
record TargetReads(
    List<Token> with,
    TargetRow row,
    Optional<List<Token>> others,
    List<List<Token>> expressions,
    Optional<List<Token>> returning) {
  void check(Context context) {
    Entry table = row.table().entry();
    if (!context.rights().holds(Privilege.SELECT, table) && namesAColumn(context)) {
      context.rights().require(Privilege.SELECT, table);
    }
  }

  /** The statement's own query names every column, so the author's part is bound apart. */
  private boolean namesAColumn(Context context) {
    if (expressions.isEmpty() && others.isEmpty() && returning.isEmpty()) {
      return false;
    }
    try (Pipeline apart = new Pipeline(context)) {
      TableRead target = apart.target(row.table());
      Fragment query = new Fragment().add(with).sql("SELECT 1");
      expressions.forEach(expression -> query.sql(",").inParentheses(expression));
      returning.ifPresent(list -> query.sql(",").add(list));
      query.sql("FROM").add(row.from(target.name()));
      others.ifPresent(list -> query.sql(",").add(list));
      apart.bind(query.tokens());
      return !apart.gate().columnsUsedOf(target).isEmpty();
    }
  }
}
