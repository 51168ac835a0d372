package dev.tarn.engine.purge;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitId;
import dev.tarn.common.Quoting;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import dev.tarn.table.purge.Selector;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;

/**
 * Chooses, of a derived table that has just been computed afresh, each row that it no longer has.
 * Nothing tells which of those came from purged rows.
 */
final class Outdated implements Selector {
  private static final BranchId MAIN = new BranchId(1);

  private final List<TableColumn> columns;
  private final Optional<String> present;
  private final Optional<Table> fresh;
  private final long commit;

  /** {@code fresh} is absent for a table that is no longer needed at all. */
  Outdated(Pipeline pipeline, Optional<Table> fresh, CommitId commit) {
    this.commit = commit.value();
    this.fresh = fresh;
    this.columns = fresh.map(table -> table.definition().columns()).orElse(List.of());
    this.present =
        fresh.map(
            table -> pipeline.keep("SELECT " + names() + " FROM " + pipeline.target(table).name()));
  }

  private String names() {
    return columns.stream().map(column -> Quoting.identifier(column.name())).collect(joining(", "));
  }

  @Override
  public boolean spares(BranchId branch, long first) {
    return branch.equals(MAIN) && first > commit;
  }

  @Override
  public List<TableColumn> columns() {
    return columns;
  }

  @Override
  public Optional<Table> version() {
    return fresh;
  }

  @Override
  public Filter filter() {
    return Filter.ALL;
  }

  @Override
  public boolean takesTheUnjudged() {
    return true;
  }

  @Override
  public String chosen(String rowsSql) {
    String same =
        columns.stream()
            .map(
                column ->
                    "r.%1$s IS NOT DISTINCT FROM p.%1$s"
                        .formatted(Quoting.identifier(column.name())))
            .collect(joining(" AND "));
    return "SELECT r."
        + Scan.ROW
        + " FROM ("
        + rowsSql
        + ") r ANTI JOIN "
        + present.orElseThrow()
        + " p ON "
        + same;
  }
}
