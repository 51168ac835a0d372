package dev.tarn.engine.purge;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.purge.Purge;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.ListedRows;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.history.HistoryCommands;
import dev.tarn.table.TemporaryObjects;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * {@code PURGE [VERBOSE] FROM table, … WHERE condition [DRY RUN]}, and {@code PURGE [VERBOSE]
 * RESUME id}.
 */
public final class PurgeCommand {
  static final String TAG = "PURGE";

  private PurgeCommand() {}

  public static Command parse(TokenCursor cursor, Supplier<Derived> derived) {
    cursor.expect("purge");
    boolean verbose = cursor.accept("verbose");
    if (cursor.accept("resume")) {
      int id = cursor.integer();
      return command(
          true,
          verbose,
          context -> new PurgeRun(context, derived.get(), resumed(context, id)).finish(id));
    }
    cursor.expect("from");
    List<Name> names = cursor.list(() -> Name.parse(cursor));
    if (!cursor.accept("where")) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "PURGE needs a WHERE clause")
          .withDetail("It cannot be undone, not even from history.")
          .withHint("To be rid of a whole table, DROP it and run VACUUM … RETAIN '0 seconds'.")
          .at(cursor.peek().start());
    }
    List<Token> condition = cursor.until(rest -> rest.sees("dry", "run"));
    boolean dry = cursor.accept("dry", "run");
    return command(
        !dry,
        verbose || dry,
        context -> {
          PurgeRun run =
              new PurgeRun(
                  context, derived.get(), new PurgeRun.Order(tables(context, names), condition));
          return dry
              ? run.foresee()
              : run.start(names.stream().map(Name::text).collect(joining(", ")));
        });
  }

  /** Unless it {@code lists} its report as rows, that comes as notices. */
  private static Command command(boolean changes, boolean lists, Function<Context, Report> work) {
    return new Command() {
      @Override
      public Result execute(Context context) {
        context.rights().requireSuperuser("purge rows");
        if (changes) {
          context.requireReadWrite(TAG);
          context.lake().catalog().suspensions().requireCleanup();
        }
        context.requireAlone(TAG);
        Report report = work.apply(context);
        if (lists) {
          return Result.of(changes ? TAG : "SHOW", new ListedRows(Report.COLUMNS, report.rows()));
        }
        report.sentences().forEach(sentence -> context.notice(Notice.of(sentence)));
        return Result.done(TAG);
      }

      @Override
      public Optional<List<Column>> describe(Context context) {
        return lists ? Optional.of(Report.COLUMNS) : Optional.empty();
      }

      @Override
      public boolean isRepeatable() {
        return false;
      }
    };
  }

  /**
   * A name also stands for the dropped tables that had it, and for its holders on other branches.
   */
  private static List<ObjectId> tables(Context context, List<Name> names) {
    Set<ObjectId> tables = new LinkedHashSet<>();
    Namespace namespace = context.transaction().namespace();
    for (Name name : names) {
      Entry table = HistoryCommands.tableOrDropped(context, name);
      if (table.parent().equals(TemporaryObjects.SCHEMA)) {
        throw new TarnException(
                ErrorCode.NOT_SUPPORTED, "a temporary table has no history to purge")
            .withHint("Use DELETE.");
      }
      tables.add(table.id());
      context
          .lake()
          .catalog()
          .purges()
          .holdersOf(context.names().schemaOf(table), table.name())
          .stream()
          .filter(id -> namespace.live(id).isEmpty())
          .forEach(tables::add);
    }
    return List.copyOf(tables);
  }

  private static PurgeRun.Order resumed(Context context, long id) {
    Purge purge =
        context
            .lake()
            .catalog()
            .purges()
            .find(id)
            .orElseThrow(
                () ->
                    new TarnException(ErrorCode.UNDEFINED_OBJECT, "purge %d does not exist", id)
                        .withHint("sys.purges lists them."));
    String sealed =
        purge
            .condition()
            .orElseThrow(
                () -> new TarnException(ErrorCode.WRONG_STATE, "purge %d has finished", id));
    if (!ZoneId.of(purge.timeZone()).equals(context.timeZone())) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "purge %d began in another time zone, in which its condition may mean other rows",
              id)
          .withHint("SET TIME ZONE %s first.", Quoting.literal(purge.timeZone()));
    }
    return new PurgeRun.Order(
        purge.tables(), Fragment.of(context.lake().keys().open(sealed)).tokens());
  }
}
