package dev.tarn.catalog.backup;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.retention.Holds;
import dev.tarn.catalog.retention.Pin;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** The lake's backups, and the pins and holds by which they keep their files. */
public record Backups(Database database, Clock clock) {
  /** How long a backup keeps its files, unless it is the newest in the warehouse. */
  public static final Duration USUAL_LIFE = Duration.ofDays(7);

  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** Oldest first. */
  public List<Backup> all() {
    return database.reader().list("SELECT * FROM backups ORDER BY id", Backup::read);
  }

  /** The complete ones in the warehouse, oldest first. */
  public List<Backup> inWarehouse() {
    return all().stream().filter(backup -> backup.isInWarehouse() && backup.isComplete()).toList();
  }

  /** Announces a backup. Its id sorts after those of all earlier ones, whatever the clock says. */
  public Backup begin(Optional<String> file, String user, Duration life) {
    Instant now = clock.instant();
    String suffix = UUID.randomUUID().toString().substring(0, 8);
    return database.write(
        sql -> {
          long millis =
              Math.max(
                  now.toEpochMilli(),
                  LakeSettings.LAST_BACKUP.in(sql).map(Long::parseLong).orElse(0L) + 1);
          LakeSettings.LAST_BACKUP.set(sql, Long.toString(millis));
          Backup backup =
              new Backup(
                  STAMP.format(Instant.ofEpochMilli(millis)) + "-" + suffix,
                  file,
                  user,
                  now,
                  now.plus(life),
                  0,
                  OptionalLong.empty());
          backup.write(sql);
          // A reader's lease keeps only the present, and a pipeline may read on before the backup
          // ends.
          hold(sql, backup.id(), Holds.ofPipelines(sql, now));
          return backup;
        });
  }

  /** The time in a backup's id, in milliseconds. */
  public static long timeIn(String id) {
    return Instant.from(STAMP.parse(id.substring(0, id.indexOf('-')))).toEpochMilli();
  }

  /**
   * The caller has held a {@link Reading} since before {@link #begin}, and does until {@link
   * #complete}.
   */
  public Dump dump(Backup backup) {
    return new Dump(database, backup.id(), backup.createdAt());
  }

  /** Pins what the dump names. It throws if the backup has been dropped meanwhile. */
  public Backup complete(Backup backup, Dump dump, long bytes, Attachment fence) {
    List<Pin> pins = pinsFor(dump.sql(), backup.id());
    List<Holds.Kept> holds = Holds.ofPipelines(dump.sql(), backup.createdAt());
    long commit = dump.header().commit();
    return database.write(
        sql -> {
          if (fence.check(sql).isPresent()
              || sql.update(
                      "UPDATE backups SET commit_id = ?, size_bytes = ? WHERE id = ?",
                      commit,
                      bytes,
                      backup.id())
                  == 0) {
            throw overtaken();
          }
          pins.forEach(pin -> pin.addLeased(sql));
          hold(sql, backup.id(), holds);
          return new Backup(
              backup.id(),
              backup.file(),
              backup.createdBy(),
              backup.createdAt(),
              backup.expiresAt(),
              commit,
              OptionalLong.of(bytes));
        });
  }

  public static TarnException overtaken() {
    return new TarnException(
            ErrorCode.OBJECT_IN_USE, "the backup was overtaken by a purge, or outlasted its lease")
        .withHint("Take it again.");
  }

  /** Has a database that was restored from a backup keep its files, as the one before it did. */
  static void keep(Sql sql, Backup backup) {
    backup.write(sql);
    pinsFor(sql, backup.id()).forEach(pin -> pin.addLeased(sql));
    hold(sql, backup.id(), Holds.ofPipelines(sql, backup.createdAt()));
  }

  private static List<Pin> pinsFor(Sql sql, String id) {
    return sql.list(
"""
SELECT r.commit_id, (SELECT c.branch_id FROM commits c WHERE c.id = r.commit_id) FROM refs r UNION
SELECT commit_id, commit_branch FROM pins WHERE released_at IS NULL AND kind <> ?
""",
        row ->
            new Pin(
                Pin.BACKUP,
                id + "/" + row.getLong(1),
                new CommitId(row.getLong(1)),
                new BranchId(row.getLong(2)),
                Optional.empty()),
        Pin.BACKUP);
  }

  private static void hold(Sql sql, String id, List<Holds.Kept> holds) {
    for (Holds.Kept hold : holds) {
      hold.objects()
          .forEach(
              object ->
                  sql.appendIfAbsent(
                      "backup_holds",
                      id,
                      object.value(),
                      hold.from().commit(),
                      hold.from().time()));
    }
  }

  /**
   * Lets its files go with the next clean-up. No reader relies on its pins, so they need no notice.
   */
  public void forget(String id) {
    int unused =
        database.write(
            sql -> {
              forget(sql, id);
              if (sql.number(
                      "SELECT count(*) FROM backups WHERE file IS NULL AND id > ? AND size_bytes IS NOT NULL",
                      id)
                  == 0) {
                LakeSettings.BACKED_UP.reset(sql);
              }
              return 0;
            });
  }

  static void forget(Sql sql, String id) {
    sql.defer(
        "DELETE FROM pins WHERE kind = ? AND name > ? AND name < ? AND released_at IS NULL",
        Pin.BACKUP,
        id + "/",
        id + "0");
    sql.defer("DELETE FROM backup_holds WHERE backup_id = ?", id);
    sql.defer("DELETE FROM backups WHERE id = ?", id);
  }

  /** Where main stood when a commit of any branch was the last. */
  public CommitId headOfMainAt(CommitId last) {
    return new CommitId(
        database
            .reader()
            .number(
                "SELECT id FROM commits WHERE branch_id = 1 AND id <= ? ORDER BY committed_at DESC LIMIT 1",
                last.value()));
  }

  public Instant foundedAt() {
    return Sql.instant(database.reader().number("SELECT committed_at FROM commits WHERE id = 1"));
  }

  /** Changes with every commit, and with every change of the rules. */
  public String progress() {
    return database
        .reader()
        .first(
            "SELECT last_commit, last_time, version FROM counter, rules",
            row -> row.getLong(1) + " " + row.getLong(2) + " " + row.getLong(3))
        .orElseThrow();
  }
}
