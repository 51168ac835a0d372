package dev.tarn.engine.compute;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Grant;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.catalog.compute.Placements;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.roles.Secretly;
import dev.tarn.engine.sources.Noun;
import dev.tarn.federation.spark.SparkSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The statements about computes. They all belong to the founder, so none outlives a demotion. */
public final class ComputeCommands {
  private static final ComputeOptions NONE = new ComputeOptions(Map.of());

  private ComputeCommands() {}

  public static void register(Commands commands) {
    commands.register(
        new Secretly(ComputeCommands::create), "create compute", "create or replace compute");
    commands.register(
        new Secretly(cursor -> Noun.COMPUTE.alter(cursor, ComputeCommands::alteration)),
        "alter compute");
    commands.register(
        cursor -> Noun.COMPUTE.drop(cursor, unused -> ComputeCommands::drop), "drop compute");
    commands.register(Noun.COMPUTE::show, "show computes");
  }

  /** One that is replaced keeps its grants and its pipelines. */
  private static Command create(TokenCursor cursor) {
    Noun.Creation creation = Noun.COMPUTE.parseCreate(cursor);
    cursor.expect("using");
    if (!cursor.accept("spark")) {
      throw cursor.unsupported("this kind of compute").withHint("The only kind is spark.");
    }
    cursor.expect("with");
    Map<String, String> options = options(cursor);
    return Noun.COMPUTE.create(
        creation,
        context -> {
          boolean isNew = context.rules().find(Compute.BOOK, creation.name()).isEmpty();
          Compute compute =
              store(
                  context, creation.name(), NONE.edited(options, List.of(), context.lake().keys()));
          if (isNew) {
            setGrants(
                context,
                compute,
                Acl.initial(compute.securable(), RoleId.FOUNDER, Optional.empty()).grants());
          }
        });
  }

  private static BiConsumer<Context, String> alteration(TokenCursor cursor) {
    if (cursor.accept("rename", "to")) {
      String newName = cursor.name();
      return (context, name) -> rename(context, Computes.require(context.rules(), name), newName);
    } else if (cursor.accept("set")) {
      return editing(options(cursor), List.of());
    } else if (cursor.accept("reset")) {
      return editing(Map.of(), cursor.listInParentheses(cursor::name));
    }
    throw cursor.unexpected().withHint("The forms are SET (…), RESET (…) and RENAME TO.");
  }

  private static BiConsumer<Context, String> editing(Map<String, String> set, List<String> reset) {
    return (context, name) -> {
      ComputeOptions old = new ComputeOptions(Computes.require(context.rules(), name).options());
      store(context, name, old.edited(set, reset, context.lake().keys()));
    };
  }

  /** A cluster is often started only for its jobs, so one that does not answer is no error. */
  @CanIgnoreReturnValue
  private static Compute store(Context context, String name, ComputeOptions options) {
    try (SparkSession spark = options.connect(context, Set.of())) {
      spark.configure(options.settings(context.lake().keys()));
    } catch (TarnException failure) {
      context.cancellation().check();
      if (failure.code() != ErrorCode.CONNECTION_FAILURE) {
        throw failure;
      }
      context.notice(
          Notice.warning(failure.code(), "a job would fail now: " + failure.getMessage()));
    }
    Compute compute = new Compute(name, options.stored());
    context.change(context.rules().with(Compute.BOOK, name, Optional.of(compute)));
    return compute;
  }

  private static void rename(Context context, Compute old, String name) {
    Noun.COMPUTE.requireFree(context, name);
    Compute renamed = new Compute(name, old.options());
    context.change(context.rules().with(Compute.BOOK, name, Optional.of(renamed)));
    setGrants(context, renamed, context.rules().acl(old.securable()).grants());
    for (Pipeline pipeline : Computes.pipelinesOn(context.rules(), old.name())) {
      context.change(Placements.set(context.rules(), pipeline.id(), Optional.of(name)));
    }
    drop(context, old.name());
  }

  private static void drop(Context context, String name) {
    Compute compute = Computes.require(context.rules(), name);
    Noun.COMPUTE.requireUnused(
        name,
        "drop",
        Computes.pipelinesOn(context.rules(), name).stream()
            .map(Pipeline::title)
            .distinct()
            .toList());
    setGrants(context, compute, Stream.empty());
    context.change(context.rules().with(Compute.BOOK, name, Optional.empty()));
  }

  private static void setGrants(Context context, Compute compute, Stream<Grant> grants) {
    Rules rules = context.rules();
    context.change(rules.with(rules.acl(compute.securable()).withGrants(grants)));
  }

  private static Map<String, String> options(TokenCursor cursor) {
    Map<String, String> options = new HashMap<>();
    cursor.listInParentheses(
        () -> {
          String name = cursor.name();
          cursor.expect("=");
          String value =
              cursor.peek().kind() == Token.Kind.NUMBER
                      || cursor.sees("true")
                      || cursor.sees("false")
                  ? cursor.next().text()
                  : cursor.string();
          if (options.put(name, value) != null) {
            throw new TarnException(ErrorCode.SYNTAX_ERROR, "option \"%s\" is given twice", name);
          }
          return name;
        });
    return options;
  }
}
