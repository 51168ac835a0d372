package dev.tarn.engine.command;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.ListedRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.engine.query.TableRead;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code EXPLAIN [ANALYZE]}: the files that each scan reads and skips, and the engine's plan. */
public record Explain(Explainable command, boolean analyze) implements Command {
  private static final List<Column> COLUMNS =
      List.of(new Column("QUERY PLAN", SqlType.Simple.TEXT));

  public static Command parse(TokenCursor cursor, Commands commands) {
    cursor.expect("explain");
    boolean analyze = cursor.accept("analyze") || cursor.accept("analyse");
    cursor.optional("verbose");
    if (cursor.sees("(")
        && Stream.of("select", "with", "values", "from", "table", "(")
            .noneMatch(cursor.peek(1)::is)) {
      analyze |= cursor.listInParentheses(() -> option(cursor)).contains(true);
    }
    if (cursor.atEnd()) {
      throw cursor.unexpected();
    }
    TarnException refusal = cursor.unsupported("EXPLAIN of this statement");
    if (commands.parse(cursor.rest()) instanceof Explainable explainable) {
      return new Explain(explainable, analyze);
    }
    throw refusal.withHint("EXPLAIN takes a query, INSERT, UPDATE, DELETE or MERGE.");
  }

  /** Returns whether the option asks to analyze. */
  private static boolean option(TokenCursor cursor) {
    if (cursor.accept("format", "text")) {
      return false;
    }
    boolean analyze = cursor.accept("analyze") || cursor.accept("analyse");
    if (!analyze && !cursor.accept("verbose") && !cursor.accept("costs")) {
      throw cursor
          .unsupported("this option of EXPLAIN")
          .withHint("The options are ANALYZE, VERBOSE, COSTS and FORMAT TEXT.");
    }
    boolean off = cursor.accept("false") || cursor.accept("off");
    cursor.optional("true");
    cursor.optional("on");
    return analyze && !off;
  }

  @Override
  public Result execute(Context context) {
    List<String> lines = new ArrayList<>();
    try (Pipeline pipeline = new Pipeline(context)) {
      Query query = command.bindForExplain(pipeline);
      // A view lends its rows, but a plan tells of the files and the statistics behind them.
      if (!pipeline.reads().stream()
          .allMatch(read -> context.rights().holds(Privilege.SELECT, read.table().entry()))) {
        throw new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "permission denied: EXPLAIN needs SELECT on every table that the statement scans");
      }
      String plan = pipeline.explain(query, analyze);
      for (TableRead read : pipeline.reads()) {
        lines.add(
            "Scan of %s: files read %d, skipped %d%s"
                .formatted(
                    Quoting.identifierIfNeeded(read.table().entry().name()),
                    read.scan().filesRead(),
                    read.scan().filesSkipped(),
                    read.scan().tailRows() == 0 ? "" : ", tail rows " + read.scan().tailRows()));
      }
      plan.lines().forEach(lines::add);
    }
    if (analyze && command.changesRows()) {
      Result result = command.execute(context);
      result.rows().ifPresent(Rows::close);
      lines.add("Executed: " + result.tag(0));
    }
    return Result.of("EXPLAIN", new ListedRows(COLUMNS, lines.stream().map(List::of).toList()));
  }

  @Override
  public Optional<List<Column>> describe(Context context) {
    try (Pipeline pipeline = new Pipeline(context)) {
      command.bindForExplain(pipeline);
    }
    return Optional.of(COLUMNS);
  }
}
