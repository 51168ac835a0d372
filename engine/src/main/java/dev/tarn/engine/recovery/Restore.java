package dev.tarn.engine.recovery;

import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.backup.BackupReader;
import dev.tarn.catalog.backup.Backups;
import dev.tarn.catalog.backup.Header;
import dev.tarn.catalog.backup.Reload;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.context.LakeLayout;
import dev.tarn.engine.keys.Keys;
import dev.tarn.engine.recovery.RestoreOptions.Leave;
import dev.tarn.table.backup.BackupFolder;
import dev.tarn.table.backup.CleanupNote;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import dev.tarn.table.storage.WarehouseRoot;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Makes a lake's metadata database anew. Nothing changes until every check has passed. */
public final class Restore {
  private final LakeOptions lake;
  private final RestoreOptions options;
  private final WarehouseRoot root;
  private final BackupFolder folder;

  /**
   * What a restore has done.
   *
   * @param backup absent if the lake was founded anew, for its tables to be adopted
   * @param replaced where the SQLite database that was there is now
   */
  public record Outcome(Optional<Header> backup, String database, Optional<Path> replaced) {}

  private record Source(Store store, String location, Header header, long bytes) {}

  private Restore(LakeOptions lake, RestoreOptions options, WarehouseRoot root) {
    this.lake = lake;
    this.options = options;
    this.root = root;
    this.folder = new BackupFolder(root.storeOf(root.location()), root.location());
  }

  public static Outcome run(LakeOptions lake, RestoreOptions options) {
    try (WarehouseRoot root = new LakeLayout(lake.directory(), lake).warehouse()) {
      return new Restore(lake, options, root).run();
    } catch (RuntimeException failure) {
      throw TarnException.of(failure);
    }
  }

  private Outcome run() {
    String lakeId =
        root.lakeId()
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.MISSING_FILE, "there is no warehouse of a lake at %s", root)
                        .withDetail(
                            "A backup holds the metadata, and the warehouse the tables' files.")
                        .withHint(
                            "Name the lake's folder with --lake, or its warehouse with --warehouse."));
    Optional<Source> source = chosen().map(this::verified);
    if (source.isEmpty() && options.has(Leave.REPLACE) && !options.has(Leave.WITHOUT_BACKUP)) {
      throw new TarnException(
              ErrorCode.MISSING_FILE,
              "the warehouse %s has no backup to replace the lake with",
              root)
          .withHint(
              "Name a backup's file. With --without-backup, all but the flushed tables of main is given up.");
    }
    List<CleanupNote> notes = source.isPresent() ? folder.notes() : List.of();
    source.ifPresent(backup -> requireUsable(backup, lakeId, notes));
    Target target = new Target(LakeLayout.made(lake), lakeId, options.has(Leave.REPLACE));
    return target.fill(
        source.map(Source::header),
        reload ->
            source.ifPresentOrElse(
                backup -> load(reload, backup, notes), () -> reload.empty(lakeId)));
  }

  private Optional<String> chosen() {
    if (options.has(Leave.WITHOUT_BACKUP)) {
      return Optional.empty();
    }
    return options
        .backup()
        .map(
            place ->
                ObjectUrl.parse(place)
                    .map(ObjectUrl::toString)
                    .orElseGet(() -> Storage.location(Path.of(place).toAbsolutePath().normalize())))
        .or(() -> folder.ids().stream().max(Comparator.naturalOrder()).map(folder::fileOf));
  }

  private Source verified(String location) {
    Store store = root.storeOf(location);
    try {
      long bytes =
          store
              .find(location)
              .orElseThrow(
                  () ->
                      new TarnException(
                          ErrorCode.MISSING_FILE,
                          "there is no backup at %s",
                          Storage.nameOf(location)))
              .bytes();
      return new Source(
          store,
          location,
          store.stream(location, content -> BackupReader.verify(content, Storage.nameOf(location))),
          bytes);
    } catch (TarnException failure) {
      throw failure.hint().isPresent() || failure.code() == ErrorCode.STORAGE_UNAVAILABLE
          ? failure
          : failure.withHint("%s", otherThan(location));
    }
  }

  private String otherThan(String location) {
    return folder.ids().stream()
        .map(folder::fileOf)
        .filter(other -> !other.equals(location))
        .max(Comparator.naturalOrder())
        .map(other -> "The newest other backup in the warehouse is " + Storage.nameOf(other) + ".")
        .orElse("Name another, or rebuild the tables from the warehouse with --without-backup.");
  }

  private void requireUsable(Source source, String lakeId, List<CleanupNote> notes) {
    Header header = source.header();
    String name = Storage.nameOf(source.location());
    if (!header.lakeId().equals(lakeId)) {
      throw new TarnException(
          ErrorCode.WRONG_STATE,
          "the backup %s is of lake %s, but the warehouse %s belongs to lake %s",
          name,
          header.lakeId(),
          root,
          lakeId);
    } else if (!options.has(Leave.EXPIRED)
        && notes.stream().anyMatch(note -> note.disregards(header.id()))) {
      throw new TarnException(
              ErrorCode.VERSION_EXPIRED,
              "the backup %s has expired, and clean-up or a purge may have deleted files that it needs",
              name)
          .withHint(
              "%s With --expired this one is restored anyway, and tarn check then tells what is gone.",
              otherThan(source.location()));
    } else if (!options.has(Leave.FORGET_KEY)) {
      header
          .keyFingerprint()
          .ifPresent(
              fingerprint ->
                  Keys.requireFor(
                      fingerprint, new LakeLayout(lake.directory(), lake).masterKeyFile()));
    }
  }

  private void load(Reload reload, Source source, List<CleanupNote> notes) {
    Header header = source.header();
    String name = Storage.nameOf(source.location());
    // A store that reads again after a break needs the rows so far undone.
    reload.mark();
    boolean unused =
        source.store().stream(
            source.location(),
            content -> {
              reload.backToMark();
              reload.from(content, name, header);
              return true;
            });
    reload.expire(notes.stream().flatMap(note -> note.horizons().stream()).toList());
    Predicate<String> ended = id -> notes.stream().anyMatch(note -> note.disregards(id));
    reload.forgetBackups(ended);
    if (!ended.test(header.id())) {
      reload.keep(
          new Backup(
              header.id(),
              Optional.of(name)
                  .filter(other -> !source.location().equals(folder.fileOf(header.id()))),
              Lake.SUPERUSER,
              header.time(),
              lake.wiring().clock().instant().plus(Backups.USUAL_LIFE),
              header.commit(),
              OptionalLong.of(source.bytes())));
    }
    if (options.has(Leave.FORGET_KEY)) {
      reload.forgetKey();
    }
  }
}
