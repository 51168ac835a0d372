package dev.tarn.table.backup;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.backup.Backups;
import dev.tarn.catalog.backup.LakeSettings;
import dev.tarn.catalog.retention.Horizon;
import dev.tarn.catalog.retention.Moment;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Storage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What clean-up leaves beside the backups before it deletes. A backup keeps the files of its
 * present only, so a restore learns from this how much of its past is gone.
 *
 * @param lastBackup the time in the id of the latest backup that had begun, in milliseconds
 * @param kept the backups whose files were spared
 */
public record CleanupNote(long lastBackup, Set<String> kept, List<Horizon.Row> horizons) {
  private static final Logger LOG = LoggerFactory.getLogger(CleanupNote.class);

  /** Does nothing in a lake that has never had a backup. */
  public static void leave(Catalog catalog, Storage storage) {
    Optional<String> last = catalog.setting(LakeSettings.LAST_BACKUP);
    try {
      if (last.isPresent()) {
        BackupFolder.of(storage)
            .replaceNotes(
                () ->
                    new CleanupNote(
                        Long.parseLong(last.get()),
                        catalog.backups().all().stream()
                            .map(Backup::id)
                            .collect(Collectors.toSet()),
                        catalog.retention().horizons()));
      }
    } catch (TarnException failure) {
      // A store that is full has most need of clean-up.
      if (failure.code() != ErrorCode.DISK_FULL) {
        throw failure;
      }
      LOG.warn("{}", failure.getMessage());
    }
  }

  /** Whether clean-up has run without regard for the backup. */
  public boolean disregards(String id) {
    return Backups.timeIn(id) <= lastBackup && !kept.contains(id);
  }

  String text() {
    return Stream.concat(
            Stream.of(lastBackup + kept.stream().sorted().map(id -> " " + id).collect(joining())),
            horizons.stream()
                .map(
                    row ->
                        LongStream.of(
                                row.object().value(),
                                row.horizon().expired().commit(),
                                row.horizon().expired().time(),
                                row.horizon().reclaimed().commit(),
                                row.horizon().reclaimed().time(),
                                row.firstCommit(),
                                row.lastCommit())
                            .mapToObj(Long::toString)
                            .collect(joining(" "))))
        .collect(joining("\n", "", "\n"));
  }

  static CleanupNote parse(String text, String file) {
    try {
      List<List<String>> lines = text.lines().map(line -> List.of(line.split(" ", -1))).toList();
      List<String> first = lines.get(0);
      return new CleanupNote(
          Long.parseLong(first.get(0)),
          Set.copyOf(first.subList(1, first.size())),
          lines.stream()
              .skip(1)
              .map(words -> horizon(words.stream().mapToLong(Long::parseLong).toArray()))
              .toList());
    } catch (NumberFormatException | IndexOutOfBoundsException malformed) {
      throw new TarnException(ErrorCode.DAMAGED_DATA, "%s is damaged", file)
          .withHint(
              "Remove it, restore, and see by tarn check which past commits have lost their files.");
    }
  }

  private static Horizon.Row horizon(long[] numbers) {
    return new Horizon.Row(
        new ObjectId(numbers[0]),
        new Horizon(new Moment(numbers[1], numbers[2]), new Moment(numbers[3], numbers[4])),
        numbers[5],
        numbers[6]);
  }
}
