package dev.tarn.catalog.pipeline;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The SQL of definitions. */
final class PipelineRows implements RuleBook<PipelineId, Pipeline> {

  private static final String SELECT =
      "SELECT id, kind, name, revision, suspended, created_at, spec FROM pipelines";

  /** The tables whose rows go with their {@code pipeline_id}. */
  private static final List<String> DEPENDENT =
      List.of(
          "keepers",
          "holds",
          "pipeline_state",
          "pipeline_faults",
          "pipeline_calls",
          "pipe_files",
          "stream_moves",
          "task_requests",
          "task_runs",
          "refreshes");

  @Override
  public Optional<Pipeline> find(Sql sql, PipelineId id) {
    return sql.first(SELECT + " WHERE id = ?", PipelineRows::read, id.value());
  }

  @Override
  public Map<PipelineId, Pipeline> all(Sql sql) {
    return sql.list(SELECT, PipelineRows::read).stream()
        .collect(toMap(Pipeline::id, pipeline -> pipeline));
  }

  private static Pipeline read(ResultSet row) throws SQLException {
    return new Pipeline(
        new PipelineId(row.getLong(1)),
        Pipeline.Kind.valueOf(row.getString(2)),
        row.getString(3),
        row.getLong(4),
        row.getInt(5) != 0,
        Sql.instant(row.getLong(6)),
        row.getString(7));
  }

  @Override
  public void write(Sql sql, PipelineId id, Optional<Pipeline> before, Optional<Pipeline> after) {
    sql.defer("DELETE FROM pipelines WHERE id = ?", id.value());
    after.ifPresentOrElse(
        pipeline ->
            sql.append(
                "pipelines",
                id.value(),
                pipeline.kind().name(),
                pipeline.name(),
                pipeline.revision(),
                pipeline.suspended() ? 1 : 0,
                Sql.micros(pipeline.createdAt()),
                pipeline.spec()),
        () ->
            DEPENDENT.forEach(
                table -> sql.defer("DELETE FROM " + table + " WHERE pipeline_id = ?", id.value())));
  }
}
