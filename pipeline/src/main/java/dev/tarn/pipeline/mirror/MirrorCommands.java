package dev.tarn.pipeline.mirror;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.ddl.Layout;
import dev.tarn.engine.ddl.SchemaCommands;
import dev.tarn.engine.sources.Sources;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Grammar;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.mirror.state.MirrorSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Parses the statements about mirrors. */
final class MirrorCommands {
  private static final Grammar GRAMMAR = new Grammar(Pipeline.Kind.MIRROR);
  private static final Duration DEFAULT_LAG = Duration.ofSeconds(1);
  private static final Duration LONGEST_LAG = Duration.ofDays(1);

  private MirrorCommands() {}

  static void register(Commands commands) {
    commands.register(MirrorCommands::create, "create mirror", "create or replace mirror");
    commands.register(
        cursor -> GRAMMAR.alter(cursor, Grammar.Reference::plain, MirrorCommands::alteration),
        "alter mirror");
    commands.register(MirrorCommands::drop, "drop mirror");
    commands.register(MirrorCommands::show, "show mirrors");
  }

  private static Command create(TokenCursor cursor) {
    Grammar.Creation creation = GRAMMAR.create(cursor);
    if (creation.orReplace()) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "a mirror cannot be replaced")
          .withHint("ALTER MIRROR has ADD TABLE, DROP TABLE, SET and RESYNC.");
    }
    String name = cursor.name();
    cursor.expect("from");
    String catalog = cursor.name();
    cursor.expect("tables");
    Optional<String> wholeSchema =
        cursor.accept("in", "schema") ? Optional.of(cursor.name()) : Optional.empty();
    List<TableClause> tables =
        wholeSchema.isPresent()
            ? List.of()
            : cursor.listInParentheses(() -> TableClause.parse(cursor));
    cursor.expect("into");
    String target = cursor.name();
    Map<String, String> options =
        cursor.accept("with") ? options(cursor, "history", "lag") : Map.of();
    Optional<String> history = Optional.ofNullable(options.get("history"));
    Duration lag =
        Optional.ofNullable(options.get("lag")).map(MirrorCommands::lag).orElse(DEFAULT_LAG);
    if (history.equals(Optional.of(target))) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "the history needs a schema of its own");
    }
    return context -> {
      Definitions definitions = new Definitions(context, Pipeline.Kind.MIRROR);
      definitions.requireMain();
      if (creation.ifNotExists() && definitions.find(name).isPresent()) {
        GRAMMAR.skip(context, name, "already exists");
      } else {
        Sources.open(context, catalog);
        String token = UUID.randomUUID().toString().replace("-", "").substring(16);
        Pipeline mirror =
            definitions.create(
                name,
                new MirrorSpec(
                    catalog,
                    token,
                    wholeSchema,
                    Set.of(),
                    schema(context, target),
                    history.map(schema -> schema(context, schema)),
                    lag));
        Sources.use(context, catalog, mirror.id());
        new MirrorEdits(definitions, mirror).begin(tables);
      }
      return Result.done("CREATE MIRROR");
    };
  }

  /** The id of a schema in which the user may create tables. It is made if it is missing. */
  private static long schema(Context context, String name) {
    if (name.isEmpty() || name.equals(Names.TEMPORARY_SCHEMA)) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "a mirror cannot write to schema \"%s\"", name);
    } else if (context.names().findSchema(name).isEmpty()) {
      SchemaCommands.create(new TokenCursor(Fragment.of("CREATE SCHEMA").name(name).tokens()))
          .execute(context);
      context.reconsiderRights();
    }
    return context.names().requireCreatable(context.names().requireSchema(name)).value();
  }

  private static Map<String, String> options(TokenCursor cursor, String... known) {
    Map<String, String> options = Layout.options(cursor);
    for (String option : options.keySet()) {
      if (!List.of(known).contains(option)) {
        throw new TarnException(
                ErrorCode.INVALID_PARAMETER_VALUE, "option \"%s\" cannot be set here", option)
            .withHint("This statement takes %s.", String.join(" and ", known));
      }
    }
    return options;
  }

  private static Duration lag(String text) {
    Duration lag = Periods.parse("lag", text);
    if (lag.isZero() || lag.isNegative() || lag.compareTo(LONGEST_LAG) > 0) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "lag must be more than zero, and at most a day");
    }
    return lag;
  }

  private static Grammar.Action alteration(TokenCursor cursor) {
    if (cursor.accept("resync", "table")) {
      TableClause table = TableClause.parseName(cursor);
      return editing(edits -> edits.resync(table));
    } else if (cursor.accept("resync")) {
      return editing(MirrorEdits::resync);
    } else if (cursor.accept("add", "table")) {
      List<TableClause> tables = cursor.list(() -> TableClause.parse(cursor));
      return editing(edits -> edits.add(tables));
    } else if (cursor.accept("drop", "table")) {
      TableClause table = TableClause.parseName(cursor);
      return editing(edits -> edits.release(table));
    } else if (cursor.accept("set")) {
      Duration lag = lag(requireNonNull(options(cursor, "lag").get("lag")));
      return (definitions, mirror) ->
          definitions.update(mirror.withSpec(Specs.write(MirrorSpec.of(mirror).withLag(lag))));
    }
    return Grammar.commonAction(cursor);
  }

  /**
   * It takes one name, since a failure of the second could not bring back the slot of the first.
   */
  private static Command drop(TokenCursor cursor) {
    AtomicBoolean force = new AtomicBoolean();
    return GRAMMAR.drop(
        cursor,
        names -> {
          Grammar.Reference name = Grammar.Reference.plain(names);
          force.set(names.accept("force"));
          if (names.sees(",")) {
            throw names.unsupported("dropping several mirrors at once");
          }
          return name;
        },
        editing(edits -> edits.drop(force.get())));
  }

  private static Grammar.Action editing(Consumer<MirrorEdits> edit) {
    return (definitions, mirror) -> edit.accept(new MirrorEdits(definitions, mirror));
  }

  private static Command show(TokenCursor cursor) {
    cursor.expect("show", "mirrors");
    return new Select(Fragment.of("SELECT * FROM sys.mirrors ORDER BY name").tokens());
  }
}
