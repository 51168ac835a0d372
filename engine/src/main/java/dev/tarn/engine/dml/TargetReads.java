package dev.tarn.engine.dml;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What a statement's author wrote that can read the table which it changes. As in PostgreSQL, that
 * takes SELECT on each column that it names, or a WHERE clause could ask after hidden values.
 *
 * @param from the FROM list, given the target's item
 */
record TargetReads(
    List<Token> with,
    TargetRow row,
    UnaryOperator<List<Token>> from,
    List<List<Token>> expressions,
    Optional<List<Token>> returning) {
  /** A FROM list of the target, and of the statement's own FROM or USING list. */
  static UnaryOperator<List<Token>> beside(Optional<List<Token>> others) {
    return target ->
        others.map(list -> new Fragment().add(target).sql(",").add(list).tokens()).orElse(target);
  }

  /** Checks the privileges, and tells whether row policies must let the user read the rows. */
  boolean check(Context context, WriteRules rules) {
    Table table = row.table();
    if (rules.restriction().isNone() && context.rights().holds(Privilege.SELECT, table.entry())) {
      return false;
    }
    Set<String> used = usedColumns(context);
    List<TableColumn> read =
        table.definition().columns().stream()
            .filter(column -> used.contains(column.name()))
            .toList();
    WriteRules.require(context, Privilege.SELECT, table, read);
    return !read.isEmpty();
  }

  /** The statement's own query names every column, so the author's part is bound apart. */
  private Set<String> usedColumns(Context context) {
    List<Token> alone = row.from("");
    if (expressions.isEmpty() && returning.isEmpty() && from.apply(alone).equals(alone)) {
      return Set.of();
    }
    try (Pipeline apart = new Pipeline(context)) {
      String target = apart.target(row.table()).name();
      Set<String> used = new HashSet<>(usedBy(apart, target, expressions));
      // A row's place tells how many rows lie before it, hidden ones too.
      if (used.contains(Scan.ROW) && !Restriction.seesAll(context.rights(), row.table().entry())) {
        throw new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "permission denied for table %s: here its columns must be named one by one",
            row.table().entry().name());
      }
      if (returning.isPresent()) {
        used.addAll(usedBy(apart, target, List.of(), returning.get()));
      }
      return used;
    }
  }

  private Set<String> usedBy(Pipeline apart, String target, List<List<Token>> values) {
    return usedBy(apart, target, values, Fragment.of("1").tokens());
  }

  private Set<String> usedBy(
      Pipeline apart, String target, List<List<Token>> values, List<Token> items) {
    Fragment query = new Fragment().add(with).sql("SELECT").add(items);
    values.forEach(expression -> query.sql(",").inParentheses(expression));
    apart.bind(query.sql("FROM").add(from.apply(row.from(target))).tokens());
    return apart.gate().columnsUsedOf(target);
  }
}
