package dev.tarn.pipeline.task;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.TaskGraph;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.define.Definitions;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The clause that says when a task runs. With neither part, only EXECUTE TASK runs it.
 *
 * @param schedule makes it for the statement that sets it
 */
record Trigger(Optional<Function<Context, Schedule>> schedule, List<String> after) {
  static final Trigger NONE = new Trigger(Optional.empty(), List.of());

  static boolean isNext(TokenCursor cursor) {
    return cursor.sees("schedule") || cursor.sees("cron") || cursor.sees("after");
  }

  static Trigger parse(TokenCursor cursor) {
    if (cursor.accept("after")) {
      return new Trigger(Optional.empty(), cursor.list(cursor::name));
    }
    boolean cron = cursor.next().is("cron");
    String text = cursor.string();
    Optional<String> zone =
        cron && cursor.accept("time", "zone") ? Optional.of(cursor.string()) : Optional.empty();
    return new Trigger(
        Optional.of(
            context ->
                new Schedule(
                        text,
                        zone.or(
                            () ->
                                Optional.of(context.settings().get("TimeZone"))
                                    .filter(unused -> cron)),
                        context.statementStart())
                    .checked()),
        List.of());
  }

  Optional<Schedule> scheduleFor(Context context) {
    return schedule.map(maker -> maker.apply(context));
  }

  /** Gives a task these predecessors, in place of any others. */
  void link(Definitions definitions, Pipeline task) {
    Context context = definitions.context();
    TaskGraph graph = TaskGraph.of(context.rules());
    Set<PipelineId> downstream = graph.reachedFrom(task.id());
    Set<PipelineId> predecessors = new HashSet<>();
    for (String name : after) {
      if (definitions.find(name).filter(other -> downstream.contains(other.id())).isPresent()) {
        throw new TarnException(
            ErrorCode.INVALID_OBJECT_DEFINITION,
            "%s cannot run after \"%s\", since that would make a cycle",
            task.title(),
            name);
      }
      predecessors.add(definitions.require(name).id());
    }
    context.change(graph.with(task.id(), predecessors).putInto(context.rules()));
  }
}
