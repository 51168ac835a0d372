package dev.tarn.pipeline.dynamic;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.pipeline.Keepers;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.compute.SparkScript;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.StateTables;
import dev.tarn.engine.ddl.CreateTable;
import dev.tarn.engine.sources.Sources;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Grammar;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** CREATE [OR REPLACE] DYNAMIC TABLE, which also fills the table. */
final class CreateDynamicTable implements Command {

  private static final String TAG = DynamicTables.GRAMMAR.tag("create");
  private static final List<String> CLAUSES =
      List.of("target_lag", "refresh_mode", "compute", "as");

  private final Lake lake;
  private final Grammar.Creation creation;
  private final Name name;
  private final List<String> columnNames;
  private final List<Token> layout = new ArrayList<>();
  private final TargetLag lag;
  private final List<Token> query;
  private final Optional<Function<Context, String>> sparkSql;
  private Optional<String> compute = Optional.empty();
  private Definition.RefreshMode mode = Definition.RefreshMode.AUTO;

  /** A query as it will be stored, and the columns that it gives. */
  record Bound(Definition definition, List<Column> columns) {}

  CreateDynamicTable(Lake lake, TokenCursor cursor) {
    this.lake = lake;
    creation = DynamicTables.GRAMMAR.create(cursor);
    name = Name.parse(cursor);
    columnNames = cursor.sees("(") ? cursor.listInParentheses(cursor::name) : List.of();
    Optional<TargetLag> given = Optional.empty();
    while (!cursor.accept("as")) {
      if (cursor.accept("target_lag")) {
        given = Optional.of(TargetLag.parse(cursor));
      } else if (cursor.accept("refresh_mode")) {
        mode = Definition.RefreshMode.parse(cursor);
      } else if (cursor.accept("compute")) {
        compute = Optional.of(cursor.name());
      } else {
        layout.addAll(cursor.until(CLAUSES.toArray(String[]::new)));
      }
    }
    lag =
        given.orElseThrow(
            () ->
                new TarnException(ErrorCode.SYNTAX_ERROR, "a dynamic table needs a TARGET_LAG")
                    .withHint("Write TARGET_LAG '1 minute' or TARGET_LAG DOWNSTREAM before AS."));
    sparkSql = compute.map(unused -> SparkScript.parse(cursor));
    query = compute.isPresent() ? List.of() : cursor.until();
  }

  @Override
  public Result execute(Context context) {
    Definitions definitions = new Definitions(context, Pipeline.Kind.DYNAMIC_TABLE);
    definitions.requireMain();
    ObjectId schema = context.names().schemaForNew(name, false);
    if (schema.equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "a dynamic table cannot be temporary");
    }
    context.requireWritable(TAG, schema);
    Optional<Entry> existing = context.transaction().namespace().find(schema, name.last());
    if (existing.isPresent() && creation.ifNotExists()) {
      DynamicTables.GRAMMAR.skip(context, name.last(), "already exists");
      return Result.done(TAG);
    } else if (!creation.orReplace()) {
      context.names().requireFree(schema, name.last());
    }
    existing.ifPresent(context.rights()::requireOwner);
    Optional<Pipeline> replaced = existing.map(entry -> DynamicTables.require(context, entry));
    Bound bound =
        sparkSql
            .map(
                sql ->
                    SparkRefresh.bind(
                        context, compute.orElseThrow(), sql.apply(context), schema, lag))
            .orElseGet(() -> bind(context));
    create(
        definitions,
        schema,
        replaced,
        new Bound(bound.definition().with(mode), named(bound.columns())));
    return Result.done(TAG);
  }

  private Bound bind(Context context) {
    try (var pipeline = new dev.tarn.engine.query.Pipeline(context)) {
      List<Column> given = pipeline.bindAsWritten(query).storableColumns();
      pipeline.gate().requireFitForView();

      List<Definition.Relation> relations = new ArrayList<>();
      pipeline
          .resolvedNames()
          .forEach(
              (written, binding) -> {
                requireLasting(context, written, binding.object());
                relations.add(Definition.Relation.of(written, binding));
              });
      return new Bound(
          new Definition(
              Fragment.render(query),
              relations,
              context.settings().get("TimeZone"),
              lag,
              mode,
              Optional.empty()),
          given);
    }
  }

  private List<Column> named(List<Column> given) {
    if (columnNames.size() > given.size()) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "too many column names were specified");
    }
    return IntStream.range(0, given.size())
        .mapToObj(
            i ->
                i < columnNames.size()
                    ? new Column(columnNames.get(i), given.get(i).type())
                    : given.get(i))
        .toList();
  }

  private static void requireLasting(Context context, List<String> written, ObjectId object) {
    if (context
        .transaction()
        .namespace()
        .live(object)
        .filter(entry -> !entry.parent().equals(TemporaryObjects.SCHEMA))
        .isEmpty()) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "a dynamic table cannot read \"%s\", which is temporary or not on main",
              String.join(".", written))
          .withHint("Keep its rows with CREATE TABLE AS.");
    }
  }

  private void create(
      Definitions definitions, ObjectId schema, Optional<Pipeline> replaced, Bound bound) {
    Context context = definitions.context();
    Transaction transaction = context.transaction();
    Definition definition = bound.definition();
    Set<ObjectId> changed =
        transaction.changedSince(Optional.empty()).stream().map(Entry::id).collect(toSet());
    Inputs own = Inputs.in(transaction);
    boolean provisional =
        own.of(definition).stream().anyMatch(input -> changed.contains(input.id()));
    List<Pipeline> upstream =
        own.upstream(context.rules(), definition, replaced.map(Definition::tableOf)).stream()
            .filter(each -> !changed.contains(Definition.tableOf(each)))
            .map(each -> committed(each.id()))
            .toList();
    try (Chain chain =
        new Chain(lake, context.session().reading().share(), context.cancellation())) {
      Vantage vantage = chain.prepare(context, upstream, provisional);
      // Rules that are older than a snapshot could miss a REVOKE that came with its rows.
      context.reconsiderRights();
      replaced.ifPresent(definitions::drop);
      Entry table = createTable(context, schema, bound.columns());
      StateTables.dropFrom(transaction, table.id(), 1);
      Pipeline pipeline = definitions.create(Long.toString(table.id().value()), definition);
      context.change(Keepers.set(context.rules(), table.id(), Optional.of(pipeline.id())));
      definition.view().relations().keySet().stream()
          .flatMap(written -> new Name(written, -1).catalog().stream())
          .distinct()
          .forEach(catalog -> Sources.use(context, catalog, pipeline.id()));
      Computes.place(context, pipeline.id(), compute);
      context.reconsiderRights();
      Inputs inputs = provisional ? own : Inputs.at(context.lake().warehouse(), vantage.snapshot());
      if (compute.isPresent()) {
        transaction.attach(
            new SparkRefresh(context, definition, table, vantage)
                .run(Progress.from(pipeline.id(), Map.of()), inputs.of(definition)),
            Set.of());
        return;
      }
      try (Refresh refresh = new Refresh(context, definition, table, vantage, provisional)) {
        transaction.attach(
            refresh.run(
                Progress.from(pipeline.id(), Map.of()),
                Optional.empty(),
                inputs.of(definition),
                Backlog.full("the table is new")),
            Set.of());
        refresh.obstacle().ifPresent(why -> tell(context, why));
      }
    }
  }

  /** An upstream table is refreshed outside this transaction, which may have altered it. */
  private Pipeline committed(PipelineId id) {
    return lake.resources()
        .catalog()
        .access()
        .current()
        .find(Pipeline.BOOK, id)
        .orElseThrow(Link::overtaken);
  }

  private Entry createTable(Context context, ObjectId schema, List<Column> columns) {
    String schemaName = context.transaction().namespace().live(schema).orElseThrow().name();
    Fragment statement =
        Fragment.of(creation.orReplace() ? "CREATE OR REPLACE TABLE" : "CREATE TABLE")
            .name(schemaName, name.last())
            .inParentheses(
                new Fragment()
                    .list(
                        columns.stream()
                            .map(
                                column ->
                                    new Fragment()
                                        .name(column.name())
                                        .sql(column.type().sqlName())
                                        .tokens())
                            .toList())
                    .tokens())
            .add(layout);
    Commands commands = new Commands();
    CreateTable.register(commands);
    commands.parse(statement.tokens()).execute(context);
    return context.transaction().namespace().find(schema, name.last()).orElseThrow();
  }

  private void tell(Context context, String obstacle) {
    if (mode == Definition.RefreshMode.INCREMENTAL) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "the table cannot be refreshed incrementally, since %s",
              obstacle)
          .withHint("Leave REFRESH_MODE out.");
    } else if (mode == Definition.RefreshMode.AUTO) {
      context.notice(
          Notice.of("\"" + name.last() + "\" will be refreshed in full, since " + obstacle));
    }
  }
}
