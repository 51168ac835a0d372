package dev.tarn.engine.compute;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.catalog.compute.Jobs;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.context.Context;
import dev.tarn.federation.spark.SparkPlan;
import dev.tarn.federation.spark.SparkText;
import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A query of Spark SQL that fills a table.
 *
 * @param schema in which Spark looks for a table whose name has none
 */
public record SparkQuery(Context context, Compute compute, String sql, String schema) {
  /** Its columns, and the tables and views that Spark has loaded for it. */
  public record Shape(List<Column> columns, Set<ObjectId> loaded) {}

  /**
   * What a job has left.
   *
   * @param unsteadiness why the same sources may give other rows
   */
  public record Filled(long rows, Jobs.Reads reads, Optional<String> unsteadiness) {}

  /** The one query of a text. */
  public static String single(String text) {
    List<String> statements = new SparkText(text).statements();
    if (statements.size() != 1) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR,
          "expected one query of Spark SQL, and found %d statements",
          statements.size());
    }
    return statements.get(0);
  }

  /** Has Spark make an empty table of it, in a schema in which the user may create one. */
  public Shape shape(Entry scratchSchema) {
    try (SparkJob job =
        SparkJob.begin(
            context,
            new SparkJob.Start(
                compute, context.transaction().snapshot(), schema, Optional.empty()))) {
      job.run(
          "CREATE TABLE "
              + SparkSettings.nameOf(scratchSchema.name(), job.branchName())
              + " USING iceberg AS SELECT * FROM ("
              + sql
              + ") LIMIT 0");
      Entry scratch = job.head().find(scratchSchema.id(), job.branchName()).orElseThrow();
      return new Shape(
          job.table(scratch).definition().columns().stream().map(TableColumn::column).toList(),
          job.reads().loaded().stream().filter(id -> !id.equals(scratch.id())).collect(toSet()));
    }
  }

  /**
   * Has the transaction replace a table's rows with the query's.
   *
   * @param table one that the transaction has just made or replaced, or has not changed
   * @param apart the tables that are read elsewhere than in the snapshot
   * @param origin the kind of statement
   */
  public Filled fill(
      Entry table, CatalogSnapshot snapshot, Map<ObjectId, CatalogSnapshot> apart, String origin) {
    Transaction transaction = context.transaction();
    boolean isNew = transaction.changedSince(Optional.empty()).contains(table);
    try (SparkJob job =
        SparkJob.begin(
            context, new SparkJob.Start(compute, snapshot, schema, Optional.of(table.id())))) {
      job.prepare(
          branch -> {
            apart.forEach((id, version) -> bring(branch, version.live(id)));
            if (isNew) {
              transaction.share(table, branch);
            } else {
              bring(branch, Optional.of(table));
            }
          });
      CatalogSnapshot prepared = job.head();
      Entry place = prepared.live(table.id()).orElseThrow();
      String name =
          SparkSettings.nameOf(prepared.live(place.parent()).orElseThrow().name(), place.name());
      // In the dynamic mode, a partition for which there are no new rows would keep its old ones.
      job.run("SET spark.sql.sources.partitionOverwriteMode = static");
      SparkPlan plan =
          job.run("INSERT OVERWRITE " + name + " SELECT * FROM (" + sql + ")").orElseThrow();
      Table filled = job.table(table);
      Table current = transaction.table(table);
      transaction.update(
          isNew ? Graft.arriving(filled) : Graft.withRowsOf(current.truncated(), filled));
      JobLineage.of(context, job, Map.of())
          .report(transaction.table(table), plan)
          .trace(context, origin);
      return new Filled(filled.rowCount(), job.reads(), plan.unsteadiness(Lake.DATABASE));
    }
  }

  private void bring(Transaction branch, Optional<Entry> version) {
    version.ifPresent(
        wanted ->
            branch
                .namespace()
                .live(wanted.id())
                .filter(own -> !own.equals(wanted))
                .ifPresent(
                    own ->
                        branch.update(
                            branch.table(own).restored(context.lake().warehouse().table(wanted)))));
  }
}
