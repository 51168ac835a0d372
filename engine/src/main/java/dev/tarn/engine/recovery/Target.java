package dev.tarn.engine.recovery;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.backup.Header;
import dev.tarn.catalog.backup.Reload;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.LakeLayout;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** The database that a restore fills. It has either what it had before, or all of the new. */
record Target(LakeLayout layout, String lakeId, boolean replaces) {
  /** A running node renews its lease four times in this. */
  private static final Duration SILENCE = Duration.ofMinutes(1);

  private static final List<String> SQLITE_FILES = List.of("-wal", "-shm", "");

  Restore.Outcome fill(Optional<Header> backup, Consumer<Reload> load) {
    if (layout.options().metadata().isPresent()) {
      try (Database database = layout.database(layout.metadataFile())) {
        requireFree(database);
        if (Catalog.existsIn(database)) {
          requireSilence(database);
        }
        load(database, load);
        return new Restore.Outcome(backup, database.description(), Optional.empty());
      }
    }
    Path file = layout.metadataFile();
    requireFreeFile(file);
    Path draft = file.resolveSibling("restoring-" + UUID.randomUUID() + ".db");
    try {
      try (Database database = layout.database(draft)) {
        load(database, load);
      }
      requireClosed();
      return new Restore.Outcome(backup, file.toString(), swap(draft, file));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not put the restored database in place");
    } finally {
      SQLITE_FILES.forEach(ending -> Storage.discardFolder(Path.of(draft + ending)));
    }
  }

  private Instant now() {
    return layout.options().wiring().clock().instant();
  }

  private void load(Database database, Consumer<Reload> load) {
    try (Reload reload = new Reload(database, now())) {
      load.accept(reload);
      reload.commit();
    }
  }

  private void requireFreeFile(Path file) {
    requireClosed();
    if (Files.exists(file)) {
      try (Database database = layout.database(file)) {
        requireFree(database);
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.DAMAGED_DATA) {
          throw failure;
        } else if (!replaces) {
          throw failure.withHint("With --replace it is set aside, and the backup takes its place.");
        }
      }
    }
  }

  private void requireFree(Database database) {
    Optional<String> held = Reload.lakeIn(database);
    if (held.filter(id -> !id.equals(lakeId)).isPresent()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "%s holds another lake, %s",
              database.description(),
              held.get())
          .withHint("Restore into a database of its own.");
    } else if (held.isPresent() && !replaces) {
      throw new TarnException(
              ErrorCode.WRONG_STATE, "%s holds the lake already", database.description())
          .withHint(
              "With --replace, all that was committed after the backup is given up. Another database is named with --metadata.");
    }
  }

  private void requireClosed() {
    if (layout.isOpen()) {
      throw new TarnException(
              ErrorCode.OBJECT_IN_USE,
              "another process has the lake in %s open",
              layout.directory())
          .withHint("Stop it first.");
    }
  }

  private void requireSilence(Database database) {
    if (Reload.lastSignOfLife(database)
        .filter(time -> time.plus(SILENCE).isAfter(now()))
        .isPresent()) {
      throw new TarnException(
              ErrorCode.OBJECT_IN_USE, "a node has the lake in %s open", database.description())
          .withHint("Stop all nodes first. One that was killed counts for a minute.");
    }
  }

  /** SQLite would apply a log that is left over to whichever database takes the name. */
  private Optional<Path> swap(Path draft, Path file) throws IOException {
    Path aside = file.resolveSibling("replaced-" + now().toEpochMilli() + ".db");
    boolean held = Files.exists(file) && Files.size(file) > 0;
    for (String ending : SQLITE_FILES) {
      Path old = Path.of(file + ending);
      if (held && Files.exists(old)) {
        Files.move(old, Path.of(aside + ending));
      } else {
        Files.deleteIfExists(old);
      }
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel folder = FileChannel.open(layout.directory())) {
      folder.force(true);
    }
    return Optional.of(aside).filter(unused -> held);
  }
}
