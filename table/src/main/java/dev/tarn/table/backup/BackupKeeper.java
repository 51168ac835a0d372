package dev.tarn.table.backup;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.backup.BackupReader;
import dev.tarn.catalog.backup.Backups;
import dev.tarn.catalog.backup.Dump;
import dev.tarn.catalog.backup.LakeSettings;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.upkeep.Pacer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes backups, and ends those that have had their time. */
public final class BackupKeeper {
  /** By then the writer of an unfinished backup is surely dead. */
  private static final Duration LONGEST_WRITE = Duration.ofDays(1);

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final Backups backups;
  private final BackupFolder folder;
  private final String user;
  private final Cancellation cancellation;

  public BackupKeeper(Warehouse warehouse, String user, Cancellation cancellation) {
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.backups = catalog.backups();
    this.folder = BackupFolder.of(warehouse.storage());
    this.user = user;
    this.cancellation = cancellation;
  }

  /** Where a backup is, as messages show it. */
  public static String placeOf(Backup backup, Storage storage) {
    return backup
        .file()
        .orElseGet(() -> Storage.nameOf(BackupFolder.of(storage).fileOf(backup.id())));
  }

  @CanIgnoreReturnValue
  public Backup toWarehouse() {
    Backup backup = toWarehouse(OptionalLong.empty());
    expire();
    return backup;
  }

  @CanIgnoreReturnValue
  private Backup toWarehouse(OptionalLong purge) {
    // The newest there is what a restore takes, and it must be the keeper's.
    if (catalog.succession().isPending()) {
      catalog.suspensions().requireCleanup();
    }
    String progress = backups.progress();
    Backup backup =
        take(
            Optional.empty(),
            Backups.USUAL_LIFE,
            warehouse.scratch(),
            purge,
            (draft, id) -> folder.store().upload(draft, folder.fileOf(id), cancellation));
    catalog.set(LakeSettings.BACKED_UP, Optional.of(progress));
    return backup;
  }

  /** It replaces an earlier backup of that name, and no other file. */
  public Backup toFile(Path file, Duration life) {
    Path target = file.toAbsolutePath().normalize();
    requireReplaceable(target);
    Path parent = requireNonNull(target.getParent());
    Backup backup =
        take(
            Optional.of(target.toString()),
            life,
            parent,
            OptionalLong.empty(),
            (draft, id) -> {
              sync(draft);
              Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
              sync(parent);
            });
    expire();
    return backup;
  }

  private static void requireReplaceable(Path target) {
    if (Files.isDirectory(target) || !Files.isDirectory(requireNonNull(target.getParent()))) {
      throw new TarnException(
          ErrorCode.INVALID_NAME,
          "cannot write a backup to %s: %s",
          target,
          Files.isDirectory(target) ? "it is a folder" : "its folder does not exist");
    }
    try (InputStream old =
        Files.exists(target) ? Files.newInputStream(target) : InputStream.nullInputStream()) {
      if (Files.exists(target)
          && !(Files.isRegularFile(target)
              && (Files.size(target) == 0 || BackupReader.begins(old)))) {
        throw new TarnException(
                ErrorCode.DUPLICATE_OBJECT, "%s exists, and is not a backup", target)
            .withHint("Choose another name.");
      }
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + target);
    }
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** Puts a finished file in its place. */
  private interface Delivery {
    void of(Path draft, String id) throws IOException;
  }

  /** The pins come before the file, so that no file is found whose tables may be gone. */
  private Backup take(
      Optional<String> file, Duration life, Path drafts, OptionalLong purge, Delivery delivery) {
    catalog.audit().store();
    try (Reading reading = catalog.readers().begin()) {
      reading.lookElsewhere();
      Backup begun = backups.begin(file, user, life);
      Path draft = drafts.resolve("." + begun.id() + ".draft");
      try {
        Backup complete = write(begun, draft, reading, purge);
        delivery.of(draft, complete.id());
        // A purge that has ended it meanwhile did not find its file.
        if (backups.all().stream().noneMatch(standing -> standing.id().equals(complete.id()))) {
          throw Backups.overtaken();
        }
        return complete;
      } catch (IOException | RuntimeException failure) {
        TarnException cause =
            failure instanceof IOException io
                ? TarnException.ofIo(io, "could not write the backup")
                : TarnException.of(failure);
        abandon(begun, cause);
        throw cause;
      } finally {
        Storage.discardFolder(draft);
      }
    }
  }

  private Backup write(Backup begun, Path draft, Reading reading, OptionalLong purge)
      throws IOException {
    // It holds password verifiers, and the rows of tails.
    Files.createFile(
        draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    Runnable pace = Pacer.besideCommits();
    try (Dump dump = backups.dump(begun);
        OutputStream out = Files.newOutputStream(draft)) {
      dump.writeTo(
          out,
          purge,
          () -> {
            cancellation.check();
            pace.run();
          });
      catalog.erasures().refresh();
      reading.verify();
      return backups.complete(begun, dump, Files.size(draft), reading.fence());
    }
  }

  private void abandon(Backup backup, TarnException cause) {
    try {
      drop(backup);
    } catch (TarnException also) {
      cause.addSuppressed(also);
    }
  }

  /** Deletes a backup's file if it is in the warehouse, and then lets its pins go. */
  public void drop(Backup backup) {
    if (backup.isInWarehouse()) {
      folder.store().delete(folder.fileOf(backup.id()));
    }
    backups.forget(backup.id());
  }

  /**
   * Drops those that are past their time or their number. The newest in the warehouse always stays.
   */
  public void expire() {
    List<Backup> all = backups.all();
    if (all.isEmpty() || catalog.succession().isPending()) {
      return;
    }
    Instant now = catalog.clock().instant();
    List<Backup> stored =
        all.stream().filter(backup -> backup.isInWarehouse() && backup.isComplete()).toList();
    int kept = BackupPlan.of(catalog).kept();
    for (Backup backup : all) {
      int newer = stored.contains(backup) ? stored.size() - 1 - stored.indexOf(backup) : -1;
      Instant end =
          backup.isComplete() ? backup.expiresAt() : backup.createdAt().plus(LONGEST_WRITE);
      if (newer != 0 && (newer >= kept || end.isBefore(now))) {
        drop(backup);
      }
    }
  }

  /** Takes a backup, and deletes those in the warehouse that the lake does not keep files for. */
  @CanIgnoreReturnValue
  public Backup takeOver() {
    Backup fresh = toWarehouse();
    deleteUnknown();
    return fresh;
  }

  /**
   * Ends all backups for a purge, and takes a fresh one if the warehouse had any.
   *
   * @return those that were ended
   */
  public List<Backup> replaceAll(long purge) {
    List<Backup> old = backups.all();
    if (old.stream().anyMatch(Backup::isInWarehouse) || !folder.ids().isEmpty()) {
      toWarehouse(OptionalLong.of(purge));
    }
    old.forEach(this::drop);
    deleteUnknown();
    CleanupNote.leave(catalog, warehouse.storage());
    return old;
  }

  /** A file has its row before it exists, so the files are listed first. */
  private void deleteUnknown() {
    List<String> files = folder.ids();
    Set<String> known = backups.all().stream().map(Backup::id).collect(Collectors.toSet());
    files.stream()
        .filter(id -> !known.contains(id))
        .forEach(id -> folder.store().delete(folder.fileOf(id)));
  }
}
