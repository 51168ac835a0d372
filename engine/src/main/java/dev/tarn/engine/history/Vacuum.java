package dev.tarn.engine.history;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Run;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.MaintenanceOptions;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.cleanup.Cleanup;
import dev.tarn.table.cleanup.Garbage;
import dev.tarn.table.cleanup.Scope;
import dev.tarn.table.upkeep.BranchExpiry;
import dev.tarn.table.upkeep.NodeName;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code VACUUM [options] [table, …] [RETAIN 'period'] [DRY RUN]}, which runs clean-up now. */
public record Vacuum(List<Name> names, Optional<Duration> retain) {
  private static final List<Column> GARBAGE =
      List.of(
          new Column("path", SqlType.Simple.TEXT),
          new Column("size_bytes", SqlType.Simple.BIGINT),
          new Column("reason", SqlType.Simple.TEXT),
          new Column("table_name", SqlType.Simple.TEXT));

  /** PostgreSQL's. But for FULL, they ask for what a table has anyway, or does not need. */
  private static final Set<String> OPTIONS =
      Set.of(
          "full",
          "freeze",
          "verbose",
          "analyze",
          "analyse",
          "disable_page_skipping",
          "skip_locked",
          "index_cleanup",
          "process_toast",
          "truncate",
          "parallel");

  public static Command parse(TokenCursor cursor) {
    cursor.expect("vacuum");
    if (MaintenanceOptions.parse(cursor, OPTIONS).contains("full")) {
      throw cursor.unsupported("VACUUM FULL").withHint("OPTIMIZE rewrites a table's files.");
    }
    boolean retainsNext =
        cursor.sees("retain")
            && cursor.peek(1).kind() != Token.Kind.END
            && !cursor.peek(1).isName()
            && !cursor.peek(1).is(".")
            && !cursor.peek(1).is(",");
    List<Name> names =
        !cursor.peek().isName() || retainsNext || cursor.sees("dry", "run")
            ? List.of()
            : cursor.list(() -> Name.parse(cursor));
    Vacuum vacuum =
        new Vacuum(
            names,
            cursor.accept("retain")
                ? Optional.of(Periods.parse("RETAIN", cursor.string()))
                : Optional.empty());
    return cursor.accept("dry", "run")
        ? Command.listing("VACUUM", GARBAGE, vacuum::list)
        : vacuum::run;
  }

  private List<List<@Nullable Object>> list(Context context) {
    Scope scope = scope(context);
    Cleanup cleanup = cleanup(context);
    context.session().forgetSnapshot();
    if (names.isEmpty()) {
      tellExpired(context, "would drop", context.lake().catalog().refs().expired());
    }
    Cleanup.Forecast forecast = cleanup.dryRun(scope, context.cancellation());
    if (forecast.more()) {
      context.notice(
          Notice.of(
              "the list stops at %d files, and more would go".formatted(forecast.files().size())));
    }
    return forecast.files().stream().map(Vacuum::row).toList();
  }

  private static List<@Nullable Object> row(Garbage file) {
    return Arrays.<@Nullable Object>asList(
        file.location(),
        file.bytes(),
        file.reason().name().toLowerCase(Locale.ROOT),
        file.object().map(Entry::name).orElse(null));
  }

  private Result run(Context context) {
    context.requireReadWrite("VACUUM");
    context.requireAlone("VACUUM");
    Scope scope = scope(context);
    if (retain.isPresent() && !context.rights().mayWriteEveryBranch()) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied: RETAIN expires history on every branch")
          .withDetail("This needs WRITE on all of them, and to own those that are protected.");
    }
    context.lake().catalog().suspensions().requireCleanup();
    Optional<Run.Subject> subject = subject(context);
    Cleanup cleanup = cleanup(context);
    Instant began = context.lake().clock().instant();
    long nanos = System.nanoTime();
    context.session().forgetSnapshot();
    if (names.isEmpty()) {
      BranchExpiry expiry = new BranchExpiry(context.lake().catalog(), NodeName.OWN);
      tellExpired(
          context,
          "dropped",
          expiry.dropFor(context.session().user().trail().actor(), context.cancellation()));
    }
    cleanup.trim(scope, context.user(), context.cancellation());
    Run.Volume deleted = Run.Volume.NONE;
    Cleanup.Outcome outcome;
    do {
      outcome = cleanup.run(scope, context.cancellation());
      deleted = deleted.plus(new Run.Volume(outcome.files(), outcome.bytes()));
    } while (outcome.more() && outcome.files() > 0);
    context
        .lake()
        .catalog()
        .runs()
        .add(
            new Run(
                Run.Kind.CLEANUP,
                subject,
                NodeName.OWN,
                Optional.of(context.user()),
                began,
                Duration.ofNanos(System.nanoTime() - nanos),
                new Run.Cost(Optional.empty(), Run.Volume.NONE, Run.Volume.NONE, deleted),
                Optional.empty(),
                Optional.empty()));
    context.notice(
        Notice.of(
            "deleted %d file%s, %d bytes%s"
                .formatted(
                    deleted.files(),
                    deleted.files() == 1 ? "" : "s",
                    deleted.bytes(),
                    outcome.heldBack()
                        ? "; what readers on this or another node may still use goes later"
                        : "")));
    if (outcome.more()) {
      context.notice(Notice.of("more files are left for another run"));
    }
    return Result.done("VACUUM");
  }

  private static void tellExpired(Context context, String verb, List<Ref> branches) {
    for (Ref branch : branches) {
      context.notice(
          Notice.of(
              "%s branch \"%s\", whose time to live has passed".formatted(verb, branch.name())));
    }
  }

  private Optional<Run.Subject> subject(Context context) {
    Optional<BranchId> branch = context.session().ref().branch();
    if (names.size() != 1 || branch.isEmpty()) {
      return Optional.empty();
    }
    Entry table = table(context, names.get(0));
    String schema = context.transaction().namespace().entry(table.parent()).orElseThrow().name();
    return Optional.of(
        new Run.Subject(branch.get(), table.id(), table.parent(), schema, table.name()));
  }

  private static Cleanup cleanup(Context context) {
    return new Cleanup(context.lake().warehouse(), context.rights()::owns);
  }

  private Scope scope(Context context) {
    context.session().requireNoTransaction("VACUUM");
    if (names.isEmpty()) {
      context.rights().requireSuperuser("vacuum the whole lake");
      return new Scope(Optional.empty(), retain);
    }
    Set<ObjectId> tables = names.stream().map(name -> table(context, name).id()).collect(toSet());
    return new Scope(Optional.of(tables), retain);
  }

  /** A dropped table can be named too, since its files are what there is most reason to reclaim. */
  private static Entry table(Context context, Name name) {
    Entry table = HistoryCommands.tableOrDropped(context, name);
    if (table.parent().equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED, "temporary table \"%s\" has no history", name.text())
          .at(name.position());
    }
    context.rights().requireOwner(table);
    return table;
  }
}
