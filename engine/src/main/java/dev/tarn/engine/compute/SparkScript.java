package dev.tarn.engine.compute;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.audit.Secrets;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.merge.MergeCommands;
import dev.tarn.federation.spark.SparkPlan;
import dev.tarn.federation.spark.SparkText;
import dev.tarn.table.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The body of a task that runs on a compute. */
public final class SparkScript {
  private static final String ORIGIN = "Spark task";

  private SparkScript() {}

  /** How many rows and bytes a run has written. */
  public record Written(long rows, long bytes) {}

  /** The Spark SQL after AS: a string, or else the rest of the statement as it was written. */
  public static Function<Context, String> parse(TokenCursor cursor) {
    if (cursor.peek().kind() == Token.Kind.STRING) {
      String sql = cursor.string();
      return context -> sql;
    }
    if (cursor.atEnd()) {
      throw cursor.unexpected();
    }
    List<Token> tokens = cursor.rest();
    return context -> asWritten(context, tokens);
  }

  /** Tarn's tokens have folded names and resolved escapes, which Spark would read otherwise. */
  public static String asWritten(Context context, List<Token> tokens) {
    return context
        .statement()
        .flatMap(statement -> statement.spanOf(tokens))
        .orElseThrow(
            () -> new TarnException(ErrorCode.NOT_SUPPORTED, "Spark SQL cannot have parameters"));
  }

  /** Spark SQL as a system table may show it. Options of other sources can hold credentials. */
  public static String shown(String sql) {
    boolean hasOptions =
        new SparkText(sql)
            .names().stream()
                .anyMatch(
                    word ->
                        Stream.of("options", "set", "tblproperties", "with")
                            .anyMatch(word::equalsIgnoreCase));
    return Secrets.isIn(sql) || (hasOptions && Secrets.mayBeIn(sql)) ? "***" : sql;
  }

  /** Runs the statements on the transaction's snapshot, and makes all that they did its changes. */
  public static Written run(Context context, Compute compute, String sql) {
    SparkText text = new SparkText(sql);
    String schema = SparkJob.defaultSchema(context);
    CatalogSnapshot snapshot = context.transaction().snapshot();
    try (SparkJob job =
        SparkJob.begin(context, new SparkJob.Start(compute, snapshot, schema, Optional.empty()))) {
      StreamCopies streams = new StreamCopies(context, job, text, schema);
      CatalogSnapshot prepared = job.head();
      boolean writes = false;
      for (String statement : text.statements()) {
        writes |= job.run(statement).filter(SparkPlan::writes).isPresent();
      }
      JobLineage lineage = JobLineage.of(context, job, streams.sources());
      boolean changed = job.hasChangedSince(prepared);
      if (writes || changed) {
        streams.consume();
      }
      streams.remove();
      if (changed) {
        // A protected branch takes any merge, and no task.
        context.requireWritable("a task", ObjectId.ROOT);
        MergeCommands.intoSession(job.branchName()).execute(context);
        job.writes().forEach(write -> trace(context, lineage, write));
      }
      return new Written(
          job.writes().stream().mapToLong(JobWrite::rows).sum(),
          job.writes().stream().mapToLong(JobWrite::bytes).sum());
    }
  }

  private static void trace(Context context, JobLineage lineage, JobWrite write) {
    Optional<Table> table =
        context.transaction().namespace().live(write.table()).map(context.transaction()::table);
    if (table.isPresent()
        && write.plan().isPresent()
        && (write.rows() > 0 || write.plan().get().writes())) {
      lineage.report(table.get(), write.plan().get()).trace(context, ORIGIN);
    }
  }
}
