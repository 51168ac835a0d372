package dev.tarn.catalog.compute;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.PipelineId;
import java.util.Map;
import java.util.Optional;

/** The name of the compute on which a task or a dynamic table runs. */
public final class Placements implements RuleBook<PipelineId, String> {
  public static final RuleBook<PipelineId, String> BOOK = new Placements();

  private Placements() {}

  /** The rules in which the pipeline runs there, or else on the lake's own nodes. */
  public static Rules set(Rules rules, PipelineId pipeline, Optional<String> compute) {
    return rules.find(BOOK, pipeline).equals(compute) ? rules : rules.with(BOOK, pipeline, compute);
  }

  @Override
  public Optional<String> find(Sql sql, PipelineId pipeline) {
    return sql.first(
        "SELECT compute FROM placements WHERE pipeline_id = ?",
        row -> row.getString(1),
        pipeline.value());
  }

  @Override
  public Map<PipelineId, String> all(Sql sql) {
    return sql
        .list(
            "SELECT pipeline_id, compute FROM placements",
            row -> Map.entry(new PipelineId(row.getLong(1)), row.getString(2)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public void write(Sql sql, PipelineId pipeline, Optional<String> before, Optional<String> after) {
    sql.defer("DELETE FROM placements WHERE pipeline_id = ?", pipeline.value());
    after.ifPresent(compute -> sql.append("placements", pipeline.value(), compute));
  }
}
