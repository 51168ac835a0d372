package dev.tarn.pipeline.task;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.pipeline.define.Specs;
import java.util.Optional;

/**
 * A task's definition, but for its place in the {@link dev.tarn.catalog.pipeline.TaskGraph}.
 *
 * @param when a boolean expression
 */
record TaskSpec(
    Optional<Schedule> schedule, Optional<StoredSql> when, StoredSql body, TaskOptions options) {
  static TaskSpec of(Pipeline task) {
    return Specs.read(task.spec(), TaskSpec.class);
  }

  TaskSpec withSchedule(Optional<Schedule> other) {
    return new TaskSpec(other, when, body, options);
  }

  TaskSpec withWhen(Optional<StoredSql> other) {
    return new TaskSpec(schedule, other, body, options);
  }

  TaskSpec withBody(StoredSql other) {
    return new TaskSpec(schedule, when, other, options);
  }

  TaskSpec withOptions(TaskOptions other) {
    return new TaskSpec(schedule, when, body, other);
  }
}
