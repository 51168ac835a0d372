package dev.tarn.engine.recovery;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.backup.Suspensions;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.BackupKeeper;
import dev.tarn.table.backup.NewerFiles;
import dev.tarn.table.cleanup.Cleanup;
import java.util.List;

/**
 * {@code BACKUP}, {@code DROP BACKUP}, and the suspension of background work. All take a superuser.
 */
public final class BackupCommands {
  private static final List<Column> TAKEN =
      List.of(
          new Column("backup_id", SqlType.Simple.TEXT),
          new Column("commit_id", SqlType.Simple.BIGINT),
          new Column("location", SqlType.Simple.TEXT),
          new Column("size_bytes", SqlType.Simple.BIGINT));

  private BackupCommands() {}

  public static Command backup(TokenCursor cursor) {
    cursor.expect("backup");
    return Command.listing(
        "BACKUP",
        TAKEN,
        context -> {
          admit(context, "BACKUP");
          Backup backup = keeper(context).toWarehouse();
          return List.of(
              List.of(
                  backup.id(),
                  backup.commit(),
                  BackupKeeper.placeOf(backup, context.lake().warehouse().storage()),
                  backup.bytes().orElseThrow()));
        });
  }

  public static Command drop(TokenCursor cursor) {
    cursor.expect("drop", "backup");
    String id = cursor.string();
    return context -> {
      admit(context, "DROP BACKUP");
      Catalog catalog = context.lake().catalog();
      Backup backup =
          catalog.backups().all().stream()
              .filter(each -> each.id().equals(id))
              .findAny()
              .orElseThrow(
                  () ->
                      new TarnException(
                              ErrorCode.UNDEFINED_OBJECT, "backup \"%s\" does not exist", id)
                          .withHint("sys.backups lists them."));
      catalog.suspensions().requireCleanup();
      keeper(context).drop(backup);
      return Result.done("DROP BACKUP");
    };
  }

  public static Command suspend(TokenCursor cursor) {
    cursor.expect("alter", "system", "suspend");
    List<Suspensions.Work> works = worksOf(cursor);
    return context -> {
      admit(context, "ALTER SYSTEM");
      works.forEach(
          work ->
              context
                  .lake()
                  .catalog()
                  .suspensions()
                  .suspend(work, context.user() + " suspended that"));
      return Result.done("ALTER SYSTEM");
    };
  }

  public static Command resume(TokenCursor cursor) {
    cursor.expect("alter", "system", "resume");
    List<Suspensions.Work> works = worksOf(cursor);
    return context -> {
      admit(context, "ALTER SYSTEM");
      Catalog catalog = context.lake().catalog();
      if (works.contains(Suspensions.Work.CLEANUP) && catalog.succession().isPending()) {
        takeOver(context);
      }
      works.forEach(catalog.suspensions()::resume);
      return Result.done("ALTER SYSTEM");
    };
  }

  private static void takeOver(Context context) {
    Warehouse warehouse = context.lake().warehouse();
    Catalog catalog = context.lake().catalog();
    NewerFiles files = AdoptTables.spareExported(warehouse, context.cancellation());
    long left = catalog.succession().restored().map(backup -> files.since(backup).size()).orElse(0);
    new Cleanup(warehouse).takeOver();
    ProjectionFolder.reclaimUnknown(warehouse, context.cancellation());
    catalog.succession().complete();
    keeper(context).takeOver();
    context.notice(
        Notice.of("this database has taken the warehouse over, and no other opens it any more"));
    if (left > 0) {
      context.notice(
          Notice.of(
              "clean-up will delete the newer files of %d table%s, which were not adopted"
                  .formatted(left, left == 1 ? "" : "s")));
    }
  }

  private static List<Suspensions.Work> worksOf(TokenCursor cursor) {
    if (cursor.accept("cleanup")) {
      return List.of(Suspensions.Work.CLEANUP);
    }
    return cursor.accept("pipelines")
        ? List.of(Suspensions.Work.PIPELINES)
        : List.of(Suspensions.Work.values());
  }

  private static BackupKeeper keeper(Context context) {
    return new BackupKeeper(context.lake().warehouse(), context.user(), context.cancellation());
  }

  static void admit(Context context, String statement) {
    context.rights().requireSuperuser("run " + statement);
    context.requireReadWrite(statement);
    context.session().requireNoTransaction(statement);
    context.requireAlone(statement);
  }
}
