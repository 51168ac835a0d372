package dev.tarn.engine.compute;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.engine.context.Context;
import dev.tarn.federation.spark.SparkText;
import dev.tarn.table.Table;
import dev.tarn.table.upkeep.Request;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * OPTIMIZE on a compute, by Iceberg's procedure {@code rewrite_data_files}.
 *
 * @param predicate in Spark SQL
 */
public record SparkRewrite(
    Context context, Compute compute, boolean sorted, Optional<String> predicate) {
  public void run(Request request, Entry table) {
    request.optimizeBy(
        (head, land) -> rewrite(head, head.live(table.id()).orElseThrow(), land), sorted);
  }

  private void rewrite(CatalogSnapshot head, Entry table, Consumer<Table> land) {
    String schema = head.live(table.parent()).orElseThrow().name();
    try (SparkJob job =
        SparkJob.begin(
            context, new SparkJob.Start(compute, head, schema, Optional.of(table.id())))) {
      if (!table.tail().isEmpty()) {
        // Spark's load would flush it into files that the table's own branch does not have.
        job.prepare(
            branch ->
                branch.update(branch.table(table).restored(branch.table(table).beneathTail())));
      }
      job.run(call(SparkSettings.nameOf(schema, table.name())));
      land.accept(job.table(table));
    }
  }

  private String call(String table) {
    return "CALL system.rewrite_data_files(table => "
        + SparkText.literal(table)
        + (sorted
            ? ", strategy => 'sort', options => map('rewrite-all', 'true')"
            : ", options => map('min-input-files', '2', 'delete-file-threshold', '1')")
        + predicate.map(text -> ", where => " + SparkText.literal(text)).orElse("")
        + ")";
  }
}
