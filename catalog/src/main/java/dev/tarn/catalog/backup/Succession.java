package dev.tarn.catalog.backup;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * How a metadata database that was restored or copied takes a lake over. Until the operator says
 * so, it deletes nothing in the warehouse, which may hold the newer files of another.
 */
public record Succession(Database database, Clock clock) {
  private static final String ADOPTED = "adopted ";

  /**
   * The backup that a database came from. One that was rebuilt without any has commit 1 and no
   * time.
   */
  public record Restored(CommitId commit, Instant time) {}

  public Optional<String> keeper() {
    return LakeSettings.KEEPER.in(database.reader());
  }

  public boolean isPending() {
    return LakeSettings.SUCCESSOR.in(database.reader()).isPresent();
  }

  public Optional<Restored> restored() {
    return LakeSettings.RESTORED
        .in(database.reader())
        .map(text -> text.split(" ", -1))
        .map(
            words ->
                new Restored(
                    new CommitId(Long.parseLong(words[0])), Sql.instant(Long.parseLong(words[1]))));
  }

  static void afterRestore(Sql sql, Restored from, Instant now, String reason) {
    begin(sql, now, reason);
    Suspensions.suspend(sql, Suspensions.Work.PIPELINES, now, reason);
    LakeSettings.RESTORED.set(sql, from.commit().value() + " " + Sql.micros(from.time()));
    Stream.of(LakeSettings.PLACE, LakeSettings.BIRTHMARK, LakeSettings.BACKED_UP)
        .forEach(setting -> setting.reset(sql));
    forgetAdoptions(sql);
  }

  private static void begin(Sql sql, Instant now, String reason) {
    LakeSettings.KEEPER.set(sql, UUID.randomUUID().toString());
    LakeSettings.SUCCESSOR.set(sql, "");
    Suspensions.suspend(sql, Suspensions.Work.CLEANUP, now, reason);
  }

  /**
   * Notes where the database is, and suspends what a copy must not do beside its original.
   *
   * @param sharesWarehouse whether the warehouse is where the original had it
   */
  public void settle(boolean sharesWarehouse) {
    Store store = database.store();
    String place = store.description();
    String mark = database.birthmark();
    if (differences(database.reader(), place, mark) == 0) {
      return;
    }
    int unused =
        database.write(
            sql -> {
              Optional<String> former = LakeSettings.PLACE.in(sql);
              if (former.isPresent() && differences(sql, place, mark) == 2) {
                afterCopy(
                    sql, sharesWarehouse, "the metadata database is a copy of " + former.get());
              }
              LakeSettings.PLACE.set(sql, place);
              LakeSettings.BIRTHMARK.set(sql, mark);
              return 0;
            });
  }

  private static int differences(Sql sql, String place, String mark) {
    return (LakeSettings.PLACE.in(sql).equals(Optional.of(place)) ? 0 : 1)
        + (LakeSettings.BIRTHMARK.in(sql).equals(Optional.of(mark)) ? 0 : 1);
  }

  private void afterCopy(Sql sql, boolean sharesWarehouse, String reason) {
    if (sharesWarehouse) {
      begin(sql, clock.instant(), reason);
      // Their folders are the original's to fill and to delete.
      sql.defer("DELETE FROM projections");
    }
    // A mirror would take the changes of its source from the original.
    if (sql.number("SELECT count(*) FROM pipelines") > 0) {
      Suspensions.suspend(sql, Suspensions.Work.PIPELINES, clock.instant(), reason);
    }
  }

  /** Notes with a commit that it takes in a metadata file that is newer than the backup. */
  public Attachment adopting(String file) {
    return (sql, commit) -> sql.appendIfAbsent("lake_settings", ADOPTED + file, "");
  }

  public Set<String> adopted() {
    return Set.copyOf(
        database
            .reader()
            .list(
                "SELECT name FROM lake_settings WHERE name LIKE 'adopted %'",
                row -> row.getString(1).substring(ADOPTED.length())));
  }

  /** Once the warehouse names this database as its keeper. */
  public void complete() {
    int unused =
        database.write(
            sql -> {
              LakeSettings.SUCCESSOR.reset(sql);
              LakeSettings.RESTORED.reset(sql);
              forgetAdoptions(sql);
              return 0;
            });
  }

  private static void forgetAdoptions(Sql sql) {
    sql.defer("DELETE FROM lake_settings WHERE name LIKE 'adopted %'");
  }
}
