package dev.tarn.engine.upkeep;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.ListedRows;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.compute.SparkRewrite;
import dev.tarn.engine.compute.SparkScript;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.engine.query.TableRead;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.upkeep.Request;
import dev.tarn.table.upkeep.Request.Selection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * {@code FLUSH t [VERBOSE]} and {@code OPTIMIZE t [SORT] [VERBOSE] [COMPUTE c] [WHERE predicate]}.
 * They commit job by job, beside the session's transaction.
 */
public record UpkeepCommand(
    String tag,
    Name name,
    boolean sorted,
    boolean verbose,
    Optional<String> compute,
    Optional<List<Token>> predicate)
    implements Command {
  private static final String FLUSH = "FLUSH";
  private static final List<Column> JOBS =
      List.of(
          new Column("kind", Simple.TEXT),
          new Column("commit_id", Simple.BIGINT),
          new Column("files_read", Simple.BIGINT),
          new Column("bytes_read", Simple.BIGINT),
          new Column("files_written", Simple.BIGINT),
          new Column("bytes_written", Simple.BIGINT));

  public static Command flush(TokenCursor cursor) {
    cursor.expect("flush");
    return new UpkeepCommand(
        FLUSH,
        tableName(cursor),
        false,
        cursor.accept("verbose"),
        Optional.empty(),
        Optional.empty());
  }

  public static Command optimize(TokenCursor cursor) {
    cursor.expect("optimize");
    Name name = tableName(cursor);
    boolean sorted = cursor.accept("sort");
    boolean verbose = cursor.accept("verbose");
    Optional<String> compute = compute(cursor);
    Optional<List<Token>> predicate =
        cursor.accept("where")
            ? Optional.of(
                cursor.until(
                    next ->
                        next.sees("compute")
                            && next.peek(1).isName()
                            && next.peek(2).kind() == Token.Kind.END))
            : Optional.empty();
    return new UpkeepCommand(
        "OPTIMIZE", name, sorted, verbose, compute.or(() -> compute(cursor)), predicate);
  }

  private static Optional<String> compute(TokenCursor cursor) {
    return cursor.accept("compute") ? Optional.of(cursor.name()) : Optional.empty();
  }

  private static Name tableName(TokenCursor cursor) {
    cursor.optional("table");
    return Name.parse(cursor);
  }

  @Override
  public Optional<List<Column>> describe(Context context) {
    if (predicate.isPresent() && compute.isEmpty()) {
      // Binding it gives its parameters their types.
      selection(context, table(context), predicate.get());
    }
    return verbose ? Optional.of(JOBS) : Optional.empty();
  }

  @Override
  public Result execute(Context context) {
    context.requireAlone(tag);
    Table table = table(context);
    Request request =
        new Request(
            context.lake().warehouse(),
            context.transaction().ref().branch().orElseThrow(),
            table.entry(),
            context.user(),
            context.session().reading(),
            context.cancellation());
    if (tag.equals(FLUSH)) {
      request.flush();
    } else if (compute.isPresent()) {
      requireOrder(table);
      new SparkRewrite(
              context,
              Computes.usable(context, compute.get()),
              sorted,
              predicate.map(tokens -> SparkScript.asWritten(context, tokens)))
          .run(request, table.entry());
    } else {
      requireOrder(table);
      request.optimize(
          predicate.map(tokens -> selection(context, table, tokens)).orElse(Selection.ALL), sorted);
    }
    if (verbose) {
      return Result.of(
          tag, new ListedRows(JOBS, request.runs().stream().map(UpkeepCommand::row).toList()));
    }
    context.notice(Notice.of(summary(table.entry(), request.runs())));
    return Result.done(tag);
  }

  private Table table(Context context) {
    Entry entry = context.names().require(name);
    if (entry.kind() == Entry.Kind.VIEW) {
      throw new TarnException(
              ErrorCode.WRONG_OBJECT_TYPE, "cannot run %s on view \"%s\"", tag, entry.name())
          .withHint("A view has no files. Name the tables that it reads.")
          .at(name.position());
    } else if (entry.parent().equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(
              ErrorCode.WRONG_OBJECT_TYPE,
              "cannot run %s on temporary table \"%s\"",
              tag,
              entry.name())
          .withHint("It ends with the session, and needs no upkeep.")
          .at(name.position());
    }
    context.requireMaintainable(tag, entry.parent());
    context.rights().requireOwner(entry);
    return context.transaction().table(entry);
  }

  private void requireOrder(Table table) {
    if (sorted && table.definition().sorting().isEmpty()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE, "table \"%s\" has no sort order", table.entry().name())
          .withHint("ALTER TABLE … SET SORTED BY (…) gives it one.");
    }
  }

  /** The predicate is planned as a query's, and never run. */
  private Selection selection(Context context, Table table, List<Token> tokens) {
    context.rights().require(Privilege.SELECT, table.entry());
    try (Pipeline pipeline = new Pipeline(context)) {
      TableRead read = pipeline.target(table);
      Query query =
          pipeline.bind(
              Fragment.of("SELECT 1 FROM")
                  .name(read.name())
                  .sql("WHERE")
                  .inParentheses(tokens)
                  .tokens());
      Selection selection =
          new Selection(table.definition().columns(), pipeline.filterOn(read, query));
      if (!context.isDescribing() && !selection.limits(table)) {
        throw new TarnException(
                ErrorCode.INVALID_PARAMETER_VALUE,
                "the condition cannot rule out any file of table \"%s\"",
                table.entry().name())
            .withHint(
                "Compare a column with a constant, as in WHERE ts >= '2026-01-01', or leave WHERE out.")
            .at(tokens.get(0).start());
      }
      return selection;
    }
  }

  private static List<Object> row(Run run) {
    Run.Cost cost = run.cost();
    return List.of(
        run.kind().label(),
        cost.commit().orElseThrow().value(),
        cost.read().files(),
        cost.read().bytes(),
        cost.written().files(),
        cost.written().bytes());
  }

  private static String summary(Entry table, List<Run> runs) {
    Run.Cost cost = runs.stream().map(Run::cost).reduce(Run.Cost.NONE, Run.Cost::plus);
    return runs.isEmpty()
        ? "table \"" + table.name() + "\": nothing to do"
        : "table \""
            + table.name()
            + "\": "
            + runs.stream().map(run -> run.kind().label()).distinct().collect(joining(", "))
            + " read "
            + files(cost.read())
            + " and wrote "
            + files(cost.written());
  }

  private static String files(Run.Volume volume) {
    return String.format(
        Locale.ROOT,
        "%,d %s (%,d bytes)",
        volume.files(),
        volume.files() == 1 ? "file" : "files",
        volume.bytes());
  }
}
