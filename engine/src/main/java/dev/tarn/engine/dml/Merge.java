package dev.tarn.engine.dml;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.lineage.Tracing;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.engine.query.TableRead;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** MERGE: one outer join, in which each row takes the first WHEN clause that fits it. */
public final class Merge implements RowCommand {
  private static final String PRESENT = "__tarn_present";

  private final List<Token> with;
  private final Target target;
  private final List<Token> source;
  private final List<Token> joinCondition;
  private final List<MergeClause> clauses = new ArrayList<>();
  private final Optional<List<Token>> returningList;

  private Merge(TokenCursor cursor) {
    with = Commands.withClause(cursor);
    cursor.expect("merge", "into");
    target = Target.parse(cursor, "using");
    cursor.expect("using");
    // The source may be a join, so the statement's own ON is the last.
    Fragment joined = new Fragment().add(Clauses.until(cursor, "on"));
    cursor.expect("on");
    List<Token> condition = Clauses.until(cursor, "when", "on");
    while (cursor.accept("on")) {
      joined.sql("ON").add(condition);
      condition = Clauses.until(cursor, "when", "on");
    }
    source = joined.tokens();
    joinCondition = condition;
    do {
      int position = cursor.peek().start();
      MergeClause clause = MergeClause.parse(cursor);
      if (clauses.stream()
          .anyMatch(
              earlier -> earlier.match() == clause.match() && earlier.condition().isEmpty())) {
        throw new TarnException(
                ErrorCode.SYNTAX_ERROR,
                "unreachable WHEN clause specified after unconditional WHEN clause")
            .at(position);
      }
      clauses.add(clause);
    } while (cursor.sees("when"));
    returningList = Returning.parse(cursor);
  }

  public static Command parse(TokenCursor cursor) {
    return new Merge(cursor);
  }

  @Override
  public String tag() {
    return "MERGE";
  }

  @Override
  public Plan plan(Pipeline pipeline) {
    Table table =
        target.resolve(
            pipeline.context(),
            "MERGE",
            Stream.concat(Stream.of(Privilege.SELECT), clauses.stream().map(MergeClause::privilege))
                .collect(toSet()));
    TargetRow row = target.row(pipeline.context(), table);
    WriteRules rules = new WriteRules(pipeline, table);
    Set<List<String>> assigned = checkRights(pipeline.context(), row, rules);
    TableRead read = pipeline.target(table);
    String visible = rules.reached(read, List.of(Policy.Action.SELECT));
    Optional<Returning> returning =
        returningList.map(list -> new Returning(pipeline, with, row, Optional.of(source), list));
    Fragment select = new Fragment().add(with).sql("SELECT CASE");
    List<TableColumn> masked =
        table.definition().columns().stream().filter(rules.restriction()::masks).toList();
    clauses.forEach(clause -> addClause(select, clause, row, masked));
    // The ELSE gives the CASE its type even if every clause does nothing.
    select
        .sql("WHEN false THEN")
        .add(
            Changes.packed(
                Changes.Action.DELETE,
                table.definition().columns(),
                new SetClause(List.of()).blanking(masked).newRow(row)));
    select.sql("END,").add(row.identity());
    returning.ifPresent(list -> select.add(list.carriedItems()));
    Query query = pipeline.bind(addJoin(select, row.from(visible)).tokens());
    Changes changes =
        new Changes(
            pipeline,
            read,
            table.definition().columns(),
            returning.map(Returning::carried).orElse(List.of()));
    Stream.of(Changes.Action.UPDATE, Changes.Action.DELETE)
        .filter(this::does)
        .forEach(action -> rules.checkOld(read, changes, action));
    rules.unmask(read, changes, assigned);
    Stream.of(Changes.Action.UPDATE, Changes.Action.INSERT)
        .filter(this::does)
        .forEach(
            action ->
                rules.checkNew(
                    changes.stage(),
                    action.where(),
                    Policy.Action.valueOf(action.name()),
                    action == Changes.Action.UPDATE || returning.isPresent()));
    return new Plan(
        query,
        () -> {
          trace(new Tracing(pipeline, tag()), query, row, visible, rules);
          return change(changes, query, table, rules);
        },
        returning.map(list -> list.bind(changes.stage(), rules)));
  }

  private void trace(
      Tracing tracing, Query query, TargetRow row, String visible, WriteRules rules) {
    tracing.note(query);
    Set<TableColumn> written =
        clauses.stream()
            .flatMap(clause -> clause.outcome().written().apply(row.table()).stream())
            .collect(toSet());
    boolean movesValues =
        tracing.readsBesides(visible)
            ? !written.isEmpty()
            : clauses.stream()
                .flatMap(clause -> clause.outcome().set().stream())
                .anyMatch(set -> ValueWords.mayMoveValues(set, row, rules.restriction(), true));
    tracing.write(
        row.table(),
        movesValues ? Changes.unpacked(tracing.flows(query).get(0), written) : Map.of());
  }

  private boolean does(Changes.Action action) {
    return clauses.stream().anyMatch(clause -> clause.privilege().name().equals(action.name()));
  }

  /** Gives the paths that its updates assign. */
  private Set<List<String>> checkRights(Context context, TargetRow row, WriteRules rules) {
    List<List<Token>> expressions = new ArrayList<>();
    List<Set<List<String>>> updates = new ArrayList<>();
    for (MergeClause clause : clauses) {
      Set<TableColumn> written = clause.outcome().written().apply(row.table());
      WriteRules.require(context, clause.privilege(), row.table(), written);
      if (clause.privilege() == Privilege.UPDATE) {
        updates.add(
            clause
                .outcome()
                .set()
                .map(SetClause::paths)
                .orElseGet(
                    () -> written.stream().map(column -> List.of(column.name())).collect(toSet())));
      }
      Stream.concat(clause.condition().stream(), clause.outcome().values().stream())
          .forEach(value -> expressions.add(scoped(value, clause.match(), row)));
    }
    boolean unused =
        new TargetReads(
                with,
                row,
                target ->
                    new Fragment()
                        .add(source)
                        .sql("JOIN")
                        .add(target)
                        .sql("ON")
                        .inParentheses(joinCondition)
                        .tokens(),
                expressions,
                returningList)
            .check(context, rules);
    Set<List<String>> assigned = updates.stream().flatMap(Set::stream).collect(toSet());
    for (List<String> path : assigned) {
      TableColumn column = row.table().definition().find(path.get(0)).orElseThrow();
      if (rules.restriction().masks(column)
          && !updates.stream().allMatch(paths -> paths.contains(path))) {
        throw MaskedWrites.refusal(
            rules.restriction(), column, "only some UPDATE clauses of the MERGE assign it");
      }
    }
    return assigned;
  }

  private boolean has(MergeClause.Match match) {
    return clauses.stream().anyMatch(clause -> clause.match() == match);
  }

  private Fragment addJoin(Fragment select, List<Token> table) {
    boolean bySource = has(MergeClause.Match.NOT_BY_SOURCE);
    select.sql("FROM").add(source);
    if (bySource) {
      select.sql("CROSS JOIN (SELECT true AS " + PRESENT + ") __tarn_marker");
    }
    String join =
        has(MergeClause.Match.NOT_BY_TARGET)
            ? (bySource ? "FULL" : "LEFT")
            : (bySource ? "RIGHT" : "INNER");
    return select.sql(join + " JOIN").add(table).sql("ON").inParentheses(joinCondition);
  }

  private void addClause(
      Fragment select, MergeClause clause, TargetRow row, List<TableColumn> masked) {
    UnaryOperator<List<Token>> scoped = tokens -> scoped(tokens, clause.match(), row);
    select
        .sql("WHEN")
        .add(row.column(Scan.ROW))
        .sql(clause.match() == MergeClause.Match.NOT_BY_TARGET ? "IS NULL" : "IS NOT NULL");
    if (has(MergeClause.Match.NOT_BY_SOURCE)) {
      select.sql(
          "AND "
              + PRESENT
              + (clause.match() == MergeClause.Match.NOT_BY_SOURCE ? " IS NULL" : " IS NOT NULL"));
    }
    clause
        .condition()
        .ifPresent(condition -> select.sql("AND").inParentheses(scoped.apply(condition)));
    select
        .sql("THEN")
        .add(
            clause
                .outcome()
                .row()
                .apply(new MergeClause.Setting(row, sourceName(), scoped, masked)));
  }

  /** A clause sees only the side that it has, so a name that both have is not ambiguous in it. */
  private List<Token> scoped(List<Token> expression, MergeClause.Match match, TargetRow row) {
    if (match == MergeClause.Match.MATCHED) {
      return expression;
    }
    boolean hasTarget = match == MergeClause.Match.NOT_BY_SOURCE;
    Optional<String> absent = hasTarget ? sourceAlias() : Optional.of(row.label());
    if (!sourceAlias().equals(Optional.of(row.label()))) {
      absent.ifPresent(name -> ColumnWords.refuseQualifier(expression, name));
    }
    Set<String> names =
        row.table().definition().columns().stream().map(TableColumn::name).collect(toSet());
    return (hasTarget ? Optional.of(row.qualifier()) : sourceName())
        .map(qualifier -> ColumnWords.qualify(expression, names, qualifier))
        .orElse(expression);
  }

  /** What qualifies the source's columns, if it is one relation with a name. */
  private Optional<List<String>> sourceName() {
    boolean dotted =
        IntStream.range(0, source.size())
            .allMatch(i -> i % 2 == 0 ? source.get(i).isName() : source.get(i).is("."));
    return dotted
        ? Optional.of(source.stream().filter(Token::isName).map(Token::text).toList())
        : sourceAlias().map(List::of);
  }

  /**
   * The source's last name outside brackets: its alias, or else the table's own name. A join has
   * none.
   */
  private Optional<String> sourceAlias() {
    Optional<String> alias = Optional.empty();
    int depth = 0;
    for (int i = 0; i < source.size(); i++) {
      Token token = source.get(i);
      boolean timeTravel = token.is("at") && i + 1 < source.size() && source.get(i + 1).is("(");
      if (depth == 0 && token.is("join")) {
        return Optional.empty();
      } else if (depth == 0 && token.isName() && !timeTravel) {
        alias = Optional.of(token.text());
      }
      depth += token.nesting();
    }
    return alias;
  }

  private static long change(Changes changes, Query query, Table table, WriteRules rules) {
    changes.fillPacked(query, Changes.ACTION + " IS NULL");
    Scan.Positions oldRows = changes.oldRows();
    if (oldRows.repeated()) {
      throw new TarnException(
              ErrorCode.CARDINALITY_VIOLATION, "MERGE command cannot affect row a second time")
          .withHint("Ensure that not more than one source row matches any one target row.");
    }
    rules.enforce();
    return changes.apply(
        oldRows,
        table.definition().primaryKey().isEmpty()
            ? Transaction.Write.CHANGED
            : Transaction.Write.KEYED);
  }
}
