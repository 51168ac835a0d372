package dev.tarn.catalog.pipeline;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A step in a pipeline's state, which commits with the step's data. It is rejected with 40001
 * unless each value that it changes is still what it was, so no step is taken twice. Within one
 * commit, two steps must not change the same value.
 *
 * @param before the state that the step began with, of which only the changed values count
 * @param changes an absent value is removed
 */
public record Progress(
    PipelineId pipeline, Map<String, String> before, Map<String, Optional<String>> changes)
    implements Attachment {

  public static Progress from(PipelineId pipeline, Map<String, String> state) {
    return new Progress(pipeline, Map.copyOf(state), Map.of());
  }

  public Progress with(String name, String value) {
    return changing(name, Optional.of(value));
  }

  public Progress without(String name) {
    return changing(name, Optional.empty());
  }

  private Progress changing(String name, Optional<String> value) {
    Map<String, Optional<String>> more = new HashMap<>(changes);
    more.put(name, value);
    return new Progress(pipeline, before, more);
  }

  /** The state once the step has been taken. */
  public Map<String, String> after() {
    Map<String, String> state = new HashMap<>(before);
    changes.forEach((name, value) -> state.compute(name, (unused, old) -> value.orElse(null)));
    return state;
  }

  @Override
  public Optional<Conflict> check(Sql sql) {
    Map<String, String> now = PipelineStore.state(sql, pipeline);
    return changes.keySet().stream()
            .allMatch(name -> Objects.equals(now.get(name), before.get(name)))
        ? Optional.empty()
        : Optional.of(
            new Conflict.Aborted(
                new TarnException(
                        ErrorCode.SERIALIZATION_FAILURE,
                        "could not serialize access, since another transaction has moved the pipeline on")
                    .withHint("Run the transaction again.")));
  }

  @Override
  public void write(Sql sql, CommitId commit) {
    write(sql);
  }

  void write(Sql sql) {
    changes.forEach(
        (name, value) -> {
          sql.defer(
              "DELETE FROM pipeline_state WHERE pipeline_id = ? AND name = ?",
              pipeline.value(),
              name);
          value.ifPresent(text -> sql.append("pipeline_state", pipeline.value(), name, text));
        });
  }
}
