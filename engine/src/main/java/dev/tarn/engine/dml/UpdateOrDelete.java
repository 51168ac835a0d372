package dev.tarn.engine.dml;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.plan.Flow;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.lineage.Tracing;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.engine.query.TableRead;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** UPDATE, with its SET clause; or DELETE, without one. */
public final class UpdateOrDelete implements RowCommand {
  /** The action and the identity come before the values of a row. */
  private static final int LEADING = 3;

  private final List<Token> with;
  private final Target target;
  private final Optional<SetClause> set;
  private final Optional<List<Token>> others;
  private final Optional<List<Token>> condition;
  private final Optional<List<Token>> returningList;

  private UpdateOrDelete(
      List<Token> with,
      Target target,
      Optional<SetClause> set,
      String othersKeyword,
      TokenCursor cursor) {
    this.with = with;
    this.target = target;
    this.set = set;
    this.others =
        cursor.accept(othersKeyword)
            ? Optional.of(Clauses.until(cursor, "where", "returning"))
            : Optional.empty();
    if (cursor.sees("where", "current", "of")) {
      throw cursor.unsupported("WHERE CURRENT OF");
    }
    this.condition =
        cursor.accept("where") ? Optional.of(cursor.until("returning")) : Optional.empty();
    this.returningList = Returning.parse(cursor);
  }

  public static Command update(TokenCursor cursor) {
    List<Token> with = Commands.withClause(cursor);
    cursor.expect("update");
    Target target = Target.parse(cursor, "set");
    return new UpdateOrDelete(
        with,
        target,
        Optional.of(SetClause.parse(cursor, "from", "where", "returning")),
        "from",
        cursor);
  }

  public static Command delete(TokenCursor cursor) {
    List<Token> with = Commands.withClause(cursor);
    cursor.expect("delete", "from");
    return new UpdateOrDelete(
        with,
        Target.parse(cursor, "using", "where", "returning"),
        Optional.empty(),
        "using",
        cursor);
  }

  @Override
  public String tag() {
    return set.isPresent() ? "UPDATE" : "DELETE";
  }

  @Override
  public Plan plan(Pipeline pipeline) {
    Table table =
        target.resolve(
            pipeline.context(),
            tag(),
            Set.of(set.isPresent() ? Privilege.UPDATE : Privilege.DELETE));
    TargetRow row = target.row(pipeline.context(), table);
    WriteRules rules = new WriteRules(pipeline, table);
    Set<TableColumn> assigned = set.map(clause -> clause.assigned(table)).orElse(Set.of());
    WriteRules.require(pipeline.context(), Privilege.UPDATE, table, assigned);
    boolean reading =
        new TargetReads(
                with,
                row,
                TargetReads.beside(others),
                Stream.concat(
                        set.stream().flatMap(clause -> clause.expressions().stream()),
                        condition.stream())
                    .toList(),
                returningList)
            .check(pipeline.context(), rules);
    Policy.Action action = set.isPresent() ? Policy.Action.UPDATE : Policy.Action.DELETE;
    TableRead read = pipeline.target(table);
    String reached =
        rules.reached(read, reading ? List.of(action, Policy.Action.SELECT) : List.of(action));
    Optional<Returning> returning =
        returningList.map(list -> new Returning(pipeline, with, row, others, list));
    Fragment select =
        new Fragment()
            .add(with)
            .sql(
                "SELECT "
                    + (set.isPresent() ? Changes.Action.UPDATE : Changes.Action.DELETE).sql()
                    + ",")
            .add(row.identity());
    boolean needsValues = set.isPresent() || returning.isPresent();
    if (needsValues) {
      select.sql(",").list(set.orElse(new SetClause(List.of())).newRow(row));
    }
    returning.ifPresent(list -> select.add(list.carriedItems()));
    select.sql("FROM").add(row.from(reached));
    others.ifPresent(list -> select.sql(",").add(list));
    condition.ifPresent(where -> select.sql("WHERE").inParentheses(where));
    Query query = pipeline.bind(select.tokens());

    if (!needsValues) {
      return new Plan(query, () -> delete(pipeline, read, query), Optional.empty());
    }
    Changes changes =
        new Changes(
            pipeline,
            read,
            table.definition().columns(),
            returning.map(Returning::carried).orElse(List.of()));
    rules.unmask(read, changes, set.map(SetClause::paths).orElse(Set.of()));
    if (set.isPresent()) {
      rules.checkNew(changes.stage(), "", action, reading);
    }
    return new Plan(
        query,
        () -> {
          set.ifPresent(
              clause -> trace(new Tracing(pipeline, tag()), query, clause, row, reached, rules));
          return change(
              pipeline,
              changes,
              query,
              rules,
              keepsKey(table, assigned) ? Transaction.Write.UPDATED : Transaction.Write.CHANGED);
        },
        returning.map(list -> list.bind(changes.stage(), rules)));
  }

  /** Another engine may have put a struct's field in the key. */
  private static boolean keepsKey(Table table, Set<TableColumn> assigned) {
    return table.keyColumns().stream()
        .noneMatch(id -> assigned.stream().anyMatch(column -> column.id() == id));
  }

  private void trace(
      Tracing tracing,
      Query query,
      SetClause clause,
      TargetRow row,
      String reached,
      WriteRules rules) {
    tracing.note(query);
    Map<TableColumn, Flow> values = new HashMap<>();
    // A subquery in FROM can read the target's row too.
    boolean alone = others.isEmpty() && !tracing.readsBesides(reached);
    if (ValueWords.mayMoveValues(clause, row, rules.restriction(), alone)) {
      List<Flow> flows = tracing.flows(query);
      List<TableColumn> columns = row.table().definition().columns();
      clause
          .assigned(row.table())
          .forEach(column -> values.put(column, flows.get(LEADING + columns.indexOf(column))));
    }
    tracing.write(row.table(), values);
  }

  private static long change(
      Pipeline pipeline, Changes changes, Query query, WriteRules rules, Transaction.Write kind) {
    changes.fill(
        pipeline.prepare(
            query, IntStream.range(0, query.columns().size()).mapToObj(i -> "c" + i).toList()));
    Scan.Positions oldRows = changes.oldRows();
    // As in PostgreSQL, a row that joins several times changes once.
    if (oldRows.repeated()) {
      changes.keepFirst(Scan.ROW);
    }
    rules.enforce();
    return changes.apply(oldRows, kind);
  }

  /** Without RETURNING, a delete needs only the rows' places. */
  private static long delete(Pipeline pipeline, TableRead read, Query query) {
    String rows = pipeline.prepare(query, List.of(Changes.ACTION, Scan.ROW, Scan.ROW_ID));
    Scan.Positions oldRows =
        read.scan().locate(pipeline.session(), "SELECT " + Scan.ROW + " FROM (" + rows + ")");
    if (oldRows.count() > 0) {
      pipeline.context().transaction().update(read.table().removing(oldRows));
    }
    return oldRows.count();
  }
}
