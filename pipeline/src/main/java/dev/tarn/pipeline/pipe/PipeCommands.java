package dev.tarn.pipeline.pipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.pipeline.PipeFile;
import dev.tarn.catalog.pipeline.PipeFiles;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.copy.Inbox;
import dev.tarn.engine.copy.StandingCopy;
import dev.tarn.files.OptionValues;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Grammar;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.table.storage.ObjectUrl;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** The statements about pipes. */
final class PipeCommands {
  private static final Grammar GRAMMAR = new Grammar(Pipeline.Kind.PIPE);
  private static final Duration FOLDER_POLL = Duration.ofSeconds(1);
  private static final Duration FOLDER_SETTLE = Duration.ofSeconds(2);

  /** A store charges for each listing. */
  private static final Duration BUCKET_POLL = Duration.ofSeconds(5);

  private static final Duration SHORTEST_POLL = Duration.ofMillis(100);
  private static final Duration LONGEST_POLL = Duration.ofDays(30);

  /** No store has longer names, and PostgreSQL indexes none much longer. */
  private static final int MAX_NAME_BYTES = 2000;

  private PipeCommands() {}

  static void register(Commands commands) {
    commands.register(PipeCommands::create, "create pipe", "create or replace pipe");
    commands.register(
        cursor -> GRAMMAR.alter(cursor, Grammar.Reference::plain, PipeCommands::action),
        "alter pipe");
    commands.register(
        cursor -> GRAMMAR.drop(cursor, Grammar.Reference::plain, Definitions::drop), "drop pipe");
    commands.register(PipeCommands::show, "show pipes");
  }

  private static Command create(TokenCursor cursor) {
    Grammar.Creation creation = GRAMMAR.create(cursor);
    String name = cursor.name();
    cursor.expect("as");
    StandingCopy copy = StandingCopy.parse(cursor);
    return context -> {
      Definitions definitions = new Definitions(context, Pipeline.Kind.PIPE);
      definitions.requireMayCreate();
      boolean exists = definitions.find(name).isPresent();
      if (exists && creation.ifNotExists()) {
        GRAMMAR.skip(context, name, "already exists");
      } else if (exists && creation.orReplace()) {
        replace(definitions, definitions.require(name), specOf(context, copy));
      } else {
        definitions.create(name, specOf(context, copy));
      }
      return Result.done(GRAMMAR.tag("create"));
    };
  }

  private static PipeSpec specOf(Context context, StandingCopy copy) {
    OptionValues values = copy.values();
    boolean bucket = ObjectUrl.parse(copy.pattern()).isPresent();
    Duration poll =
        values
            .text("poll")
            .map(text -> Periods.parse("poll", text))
            .orElse(bucket ? BUCKET_POLL : FOLDER_POLL);
    // An object appears whole.
    Duration settle =
        values
            .text("settle")
            .map(text -> Periods.parse("settle", text))
            .orElse(bucket ? Duration.ZERO : FOLDER_SETTLE);
    if (poll.compareTo(SHORTEST_POLL) < 0 || poll.compareTo(LONGEST_POLL) > 0) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "poll must be from %d ms to %d days",
          SHORTEST_POLL.toMillis(),
          LONGEST_POLL.toDays());
    }
    return new PipeSpec(
        copy.with(values).checked(context), context.settings().get("TimeZone"), poll, settle, 0, 0);
  }

  /**
   * What was loaded into a table is not loaded into it again, and another table gets every file.
   */
  private static void replace(Definitions definitions, Pipeline pipe, PipeSpec spec) {
    PipeSpec old = Specs.read(pipe.spec(), PipeSpec.class);
    Context context = definitions.context();
    String loaded = context.lake().catalog().pipelines().state(pipe.id()).get(PipeWorker.TABLE);
    if (old.copy().table().equals(spec.copy().table())
        || spec.tableId(context).filter(id -> id.equals(loaded)).isPresent()) {
      PipeSpec revised =
          new PipeSpec(
              spec.copy(),
              spec.timeZone(),
              spec.poll(),
              spec.settle(),
              old.retries() + 1,
              old.refreshes());
      definitions.update(pipe.withSpec(Specs.write(revised)));
    } else {
      definitions.drop(pipe);
      definitions.create(pipe.name(), spec);
    }
  }

  private static Grammar.Action action(TokenCursor cursor) {
    if (cursor.accept("retry")) {
      return revising(PipeSpec::retried);
    } else if (cursor.accept("refresh", "files")) {
      List<String> names =
          cursor.accept("(", ")") ? List.of() : cursor.listInParentheses(cursor::string);
      return (definitions, pipe) -> announce(definitions.context(), pipe, names);
    } else if (cursor.accept("refresh")) {
      return revising(PipeSpec::refreshed);
    }
    return Grammar.commonAction(cursor);
  }

  private static Grammar.Action revising(UnaryOperator<PipeSpec> change) {
    return (definitions, pipe) ->
        definitions.update(
            pipe.withSpec(Specs.write(change.apply(Specs.read(pipe.spec(), PipeSpec.class)))));
  }

  /** A name is only a reason to look, so it needs no part in the transaction. */
  private static void announce(Context context, Pipeline pipe, List<String> names) {
    Predicate<String> matches =
        Inbox.matching(Specs.read(pipe.spec(), PipeSpec.class).copy().pattern());
    Instant now = context.statementStart();
    List<PipeFile> files = new ArrayList<>();
    for (String name : new LinkedHashSet<>(names)) {
      if (name.getBytes(UTF_8).length <= MAX_NAME_BYTES && matches.test(name)) {
        files.add(PipeFile.waiting(name, "", 0, now, now));
      } else {
        context.notice(
            Notice.of(
                "\"" + name + "\" does not match the pattern of " + pipe.title() + ", skipping"));
      }
    }
    if (!files.isEmpty()) {
      PipelineStore store = context.lake().catalog().pipelines();
      new PipeFiles(store, pipe.id()).queue(files);
      store.call(pipe.id());
    }
  }

  private static Command show(TokenCursor cursor) {
    cursor.expect("show", "pipes");
    return new Select(Fragment.of("SELECT * FROM sys.pipes ORDER BY name").tokens());
  }
}
