package dev.tarn.pipeline.task;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.TaskGraph;
import dev.tarn.catalog.pipeline.TaskRuns;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.compute.SparkScript;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Grammar;
import dev.tarn.pipeline.define.Specs;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** CREATE, ALTER, DROP and EXECUTE TASK. */
record TaskCommands(Commands commands) {
  private static final Grammar GRAMMAR = new Grammar(Pipeline.Kind.TASK);

  Command create(TokenCursor cursor) {
    Grammar.Creation creation = GRAMMAR.create(cursor);
    Grammar.Reference name = Grammar.Reference.plain(cursor);
    Trigger trigger = Trigger.isNext(cursor) ? Trigger.parse(cursor) : Trigger.NONE;
    if (Trigger.isNext(cursor)) {
      throw cursor.unexpected().withHint("A task has one of SCHEDULE, CRON and AFTER.");
    }
    Optional<List<Token>> when =
        cursor.accept("when")
            ? Optional.of(cursor.until(TaskCommands::endsCondition))
            : Optional.empty();
    Optional<String> early = compute(cursor);
    TaskOptions options =
        cursor.accept("with")
            ? TaskOptions.parse(cursor).apply(TaskOptions.DEFAULT)
            : TaskOptions.DEFAULT;
    Optional<String> compute = early.or(() -> compute(cursor));
    cursor.expect("as");
    Function<Context, StoredSql> body = body(cursor, compute.isPresent());
    return context -> {
      Definitions definitions = new Definitions(context, GRAMMAR.kind());
      definitions.requireMayCreate();
      boolean exists = definitions.find(name.text()).isPresent();
      if (exists && creation.ifNotExists()) {
        GRAMMAR.skip(context, name.text(), "already exists");
        return Result.done(GRAMMAR.tag("create"));
      }
      TaskSpec spec =
          new TaskSpec(
              trigger.scheduleFor(context),
              when.map(tokens -> Condition.checked(context, tokens)),
              body.apply(context),
              options);
      Pipeline task =
          exists && creation.orReplace()
              ? update(definitions, name.require(definitions).withSuspended(false), spec)
              : definitions.create(name.text(), spec);
      Computes.place(context, task.id(), compute);
      trigger.link(definitions, task);
      return Result.done(GRAMMAR.tag("create"));
    };
  }

  private static boolean endsCondition(TokenCursor cursor) {
    return cursor.sees("as")
        || cursor.sees("with", "(")
        || (cursor.sees("compute") && (cursor.peek(2).is("as") || cursor.peek(2).is("with")));
  }

  private static Optional<String> compute(TokenCursor cursor) {
    return cursor.accept("compute") ? Optional.of(cursor.name()) : Optional.empty();
  }

  private Function<Context, StoredSql> body(TokenCursor cursor, boolean forSpark) {
    if (!forSpark) {
      return Body.parse(cursor, commands)::checked;
    }
    Function<Context, String> sql = SparkScript.parse(cursor);
    return context -> StoredSql.ofSpark(context, sql.apply(context));
  }

  @CanIgnoreReturnValue
  private static Pipeline update(Definitions definitions, Pipeline task, TaskSpec spec) {
    Pipeline revised = task.withSpec(Specs.write(spec));
    definitions.update(revised);
    return revised;
  }

  Command alter(TokenCursor cursor) {
    return GRAMMAR.alter(cursor, Grammar.Reference::plain, this::action);
  }

  private Grammar.Action action(TokenCursor cursor) {
    if (cursor.accept("reset", "when")) {
      return editing((context, spec) -> spec.withWhen(Optional.empty()));
    } else if (cursor.accept("reset", "schedule")) {
      return triggering(Trigger.NONE);
    } else if (cursor.accept("as")) {
      // Which dialect it is in depends on the task.
      List<Token> tokens = cursor.rest();
      return editing(
          (context, spec) -> {
            TokenCursor rest = new TokenCursor(tokens);
            Function<Context, StoredSql> body = body(rest, spec.body().forSpark());
            rest.expectEnd();
            return spec.withBody(body.apply(context));
          });
    } else if (!cursor.accept("set")) {
      return Grammar.commonAction(cursor);
    } else if (Trigger.isNext(cursor)) {
      return triggering(Trigger.parse(cursor));
    } else if (cursor.accept("when")) {
      List<Token> when = cursor.until();
      return editing(
          (context, spec) -> spec.withWhen(Optional.of(Condition.checked(context, when))));
    } else if (cursor.accept("compute")) {
      String compute = cursor.name();
      return (definitions, task) -> {
        Computes.move(definitions.context(), task, compute);
        update(definitions, task, TaskSpec.of(task));
      };
    }
    UnaryOperator<TaskOptions> change = TaskOptions.parse(cursor);
    return editing((context, spec) -> spec.withOptions(change.apply(spec.options())));
  }

  private static Grammar.Action editing(BiFunction<Context, TaskSpec, TaskSpec> edit) {
    return (definitions, task) ->
        update(definitions, task, edit.apply(definitions.context(), TaskSpec.of(task)));
  }

  private static Grammar.Action triggering(Trigger trigger) {
    return (definitions, task) ->
        trigger.link(
            definitions,
            update(
                definitions,
                task,
                TaskSpec.of(task).withSchedule(trigger.scheduleFor(definitions.context()))));
  }

  /** The tasks of one statement may follow each other in any order. */
  static Command drop(TokenCursor cursor) {
    Set<String> named = new HashSet<>();
    return GRAMMAR.drop(
        cursor,
        names -> {
          Grammar.Reference reference = Grammar.Reference.plain(names);
          named.add(reference.text());
          return reference;
        },
        (definitions, task) -> {
          requireNoSuccessor(definitions.context(), task, named);
          Trigger.NONE.link(definitions, task);
          definitions.drop(task);
        });
  }

  private static void requireNoSuccessor(Context context, Pipeline task, Set<String> dropped) {
    Optional<Pipeline> successor =
        TaskGraph.of(context.rules()).successors(task.id()).stream()
            .flatMap(id -> context.rules().find(Pipeline.BOOK, id).stream())
            .filter(other -> !dropped.contains(other.name()))
            .min(Comparator.comparing(Pipeline::name));
    if (successor.isPresent()) {
      throw new TarnException(
              ErrorCode.DEPENDENT_OBJECTS,
              "cannot drop %s because %s runs after it",
              task.title(),
              context.rights().owns(successor.get().securable())
                  ? successor.get().title()
                  : "another user's task")
          .withHint("Drop both in one statement, or alter the other first.");
    }
  }

  static Command execute(TokenCursor cursor) {
    cursor.expect("execute", "task");
    String name = cursor.name();
    String tag = GRAMMAR.tag("execute");
    return context -> {
      context.requireReadWrite(tag);
      Pipeline task = new Definitions(context, GRAMMAR.kind()).require(name);
      if (task.suspended()) {
        throw new TarnException(ErrorCode.WRONG_STATE, "%s is suspended", task.title())
            .withHint("Run ALTER TASK … RESUME first.");
      }
      TaskRuns.Request request = new TaskRuns.Request(task.id());
      if (context.isAlone()) {
        context.lake().catalog().pipelines().write(List.of(task.fence()), request::write);
      } else {
        // The run must see what this transaction writes, and never come if that is rolled back.
        context.requireWritable(tag, ObjectId.ROOT);
        context.transaction().attach(request, Set.of());
      }
      return Result.done(tag);
    };
  }
}
