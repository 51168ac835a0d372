package dev.tarn.engine.merge;

import dev.tarn.common.Column;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.dml.NewRows;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.merge.Workspace;
import dev.tarn.table.schema.TableColumn;
import java.util.List;

/**
 * Gives the table layer's comparisons a statement's connection, and its way to evaluate defaults.
 */
public final class Workspaces {
  private Workspaces() {}

  /** It must be closed before the pipeline, and not while a table that it gave is still read. */
  public static Workspace open(Pipeline pipeline) {
    Context context = pipeline.context();
    context.transaction();
    return new Workspace(
        context.lake().warehouse(),
        context.session().reading(),
        pipeline.session(),
        (rows, columns, filled) -> fill(pipeline, rows, columns, filled));
  }

  // Defaults are SQL that a user wrote, so they pass the gate.
  private static String fill(
      Pipeline pipeline, String rows, List<Column> columns, List<TableColumn> filled) {
    List<List<Token>> values =
        columns.stream()
            .map(
                column ->
                    filled.stream()
                        .filter(each -> each.name().equals(column.name()))
                        .findAny()
                        .map(NewRows::defaultOf)
                        .orElseGet(() -> new Fragment().name(column.name()).tokens()))
            .toList();
    return pipeline.prepare(
        pipeline.bind(
            Fragment.of("SELECT")
                .list(values)
                .sql("FROM")
                .name(pipeline.view(rows, columns))
                .tokens()),
        columns.stream().map(Column::name).toList());
  }
}
