package dev.tarn.catalog.pipeline;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import java.util.Map;
import java.util.Optional;

/** The SQL of pipelines' names, which are rules of their own so that two cannot take one. */
final class NameRows implements RuleBook<Pipeline.Key, PipelineId> {

  @Override
  public Optional<PipelineId> find(Sql sql, Pipeline.Key key) {
    return sql.first(
        "SELECT pipeline_id FROM pipeline_names WHERE kind = ? AND name = ?",
        row -> new PipelineId(row.getLong(1)),
        key.kind().name(),
        key.name());
  }

  @Override
  public Map<Pipeline.Key, PipelineId> all(Sql sql) {
    return Pipeline.BOOK.all(sql).values().stream()
        .collect(
            toMap(pipeline -> new Pipeline.Key(pipeline.kind(), pipeline.name()), Pipeline::id));
  }

  @Override
  public void write(
      Sql sql, Pipeline.Key key, Optional<PipelineId> before, Optional<PipelineId> after) {
    sql.defer(
        "DELETE FROM pipeline_names WHERE kind = ? AND name = ?", key.kind().name(), key.name());
    after.ifPresent(id -> sql.append("pipeline_names", key.kind().name(), key.name(), id.value()));
  }
}
