package dev.tarn.engine.dml;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** INSERT, of VALUES or of a query. */
public final class Insert implements RowCommand {
  private final List<Token> with;
  private final Target target;
  private final Optional<List<Token>> columnNames;
  private final boolean byName;
  private final List<Token> source;
  private final Optional<OnConflict> onConflict;
  private final Optional<List<Token>> returningList;

  /** A bound source, and SQL for its whole rows once they are wanted. */
  private record Source(Query query, Supplier<String> rowsSql) {}

  private Insert(TokenCursor cursor) {
    with = Commands.withClause(cursor);
    cursor.expect("insert", "into");
    target = Target.parse(cursor);
    boolean listed =
        cursor.sees("(")
            && Stream.of("select", "with", "values", "from", "table", "(")
                .noneMatch(cursor.peek(1)::is);
    columnNames =
        listed
            ? Optional.of(cursor.listInParentheses(() -> Target.nameToken(cursor)))
            : Optional.empty();
    byName = !listed && cursor.accept("by", "name");
    source = cursor.until(ahead -> ahead.sees("returning") || ahead.sees("on", "conflict"));
    onConflict =
        cursor.sees("on", "conflict") ? Optional.of(OnConflict.parse(cursor)) : Optional.empty();
    returningList = Returning.parse(cursor);
  }

  public static Command parse(TokenCursor cursor) {
    return new Insert(cursor);
  }

  @Override
  public String tag() {
    return "INSERT 0";
  }

  @Override
  public Plan plan(Pipeline pipeline) {
    Table table =
        target.resolve(
            pipeline.context(),
            "INSERT",
            onConflict.map(OnConflict::privileges).orElse(Set.of(Privilege.INSERT)));
    TargetRow row = target.row(pipeline.context(), table);
    new TargetReads(with, row, Optional.empty(), List.of(), returningList)
        .check(pipeline.context());
    Source rows = bindSource(pipeline, table);
    Optional<Returning> returning =
        returningList.map(list -> new Returning(pipeline, with, row, Optional.empty(), list));
    Optional<OnConflict> conflict = onConflict.filter(clause -> clause.appliesTo(table));
    if (returning.isEmpty() && conflict.isEmpty()) {
      return new Plan(
          rows.query(), () -> write(pipeline, table, rows.rowsSql().get()), Optional.empty());
    }
    String proposed =
        pipeline.stage(
            table.definition().columns().stream()
                .map(column -> new Column(NewRows.name(column), column.type()))
                .toList());
    Runnable propose =
        () -> pipeline.session().execute("INSERT INTO " + proposed + " " + rows.rowsSql().get());
    if (conflict.isPresent()) {
      OnConflict.Bound upsert = conflict.get().bind(pipeline, with, row, proposed);
      return new Plan(
          rows.query(),
          () -> {
            propose.run();
            return upsert.run();
          },
          returning.map(list -> list.bind(upsert.stage())));
    }
    return new Plan(
        rows.query(),
        () -> {
          propose.run();
          return write(pipeline, table, "SELECT * FROM " + proposed);
        },
        returning.map(list -> list.bind(proposed)));
  }

  private static long write(Pipeline pipeline, Table table, String rowsSql) {
    return pipeline
        .context()
        .transaction()
        .insert(table, pipeline.session(), rowsSql, Transaction.Write.PLAIN, OptionalLong.empty());
  }

  private Source bindSource(Pipeline pipeline, Table table) {
    int position = source.get(0).start();
    Optional<List<Token>> whole = wholeRows(table, position);
    if (whole.isPresent()) {
      Query query = pipeline.bind(new Fragment().add(with).add(whole.get()).tokens());
      return new Source(
          query, () -> pipeline.prepare(query, NewRows.names(table.definition().columns())));
    }
    boolean twoWiths = !with.isEmpty() && (source.get(0).is("with") || source.get(0).is("("));
    Query query =
        pipeline.bind(
            twoWiths
                ? new Fragment()
                    .add(with)
                    .sql("SELECT * FROM")
                    .inParentheses(source)
                    .sql("__tarn_source")
                    .tokens()
                : new Fragment().add(with).add(source).tokens());
    Optional<List<Token>> names =
        byName
            ? Optional.of(
                query.columns().stream()
                    .map(column -> Token.of(Token.Kind.QUOTED_NAME, column.name()))
                    .toList())
            : columnNames;
    List<TableColumn> given = NewRows.columnsFor(table, names, query.columns().size(), position);
    List<SqlType> types = query.columns().stream().map(Column::type).toList();
    return new Source(
        query,
        () ->
            NewRows.complete(
                pipeline, table, given, types, pipeline.prepare(query, NewRows.names(given))));
  }

  /** In a plain VALUES list, each cell is assigned on its own, and may be DEFAULT. */
  private Optional<List<Token>> wholeRows(Table table, int position) {
    TokenCursor cursor = new TokenCursor(source);
    if (cursor.accept("default", "values")) {
      cursor.expectEnd();
      return Optional.of(NewRows.select(table, List.of()).tokens());
    } else if (byName || !cursor.accept("values")) {
      return Optional.empty();
    }
    List<List<List<Token>>> rows =
        cursor.list(() -> cursor.listInParentheses(() -> cursor.until(",")));
    if (!cursor.atEnd()) {
      return Optional.empty();
    } else if (rows.stream().anyMatch(row -> row.size() != rows.get(0).size())) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "VALUES lists must all be the same length")
          .at(position);
    }
    List<TableColumn> given = NewRows.columnsFor(table, columnNames, rows.get(0).size(), position);
    List<List<Token>> assigned =
        rows.stream()
            .map(
                row ->
                    Fragment.of("(")
                        .list(
                            IntStream.range(0, row.size())
                                .mapToObj(i -> NewRows.value(row.get(i), given.get(i)))
                                .toList())
                        .sql(")")
                        .tokens())
            .toList();
    List<List<Token>> names =
        given.stream().map(column -> new Fragment().name(NewRows.name(column)).tokens()).toList();
    return Optional.of(
        NewRows.select(table, given)
            .sql("FROM (VALUES")
            .list(assigned)
            .sql(") __tarn_values (")
            .list(names)
            .sql(")")
            .tokens());
  }
}
