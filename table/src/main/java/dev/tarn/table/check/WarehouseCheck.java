package dev.tarn.table.check;

import static java.util.stream.Collectors.groupingBy;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.TailRef;
import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.backup.BackupReader;
import dev.tarn.catalog.backup.Header;
import dev.tarn.catalog.retention.Derivatives;
import dev.tarn.catalog.retention.Liveness;
import dev.tarn.catalog.retention.Moment;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.catalog.retention.Roots;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.BackupFolder;
import dev.tarn.table.storage.Checksum;
import dev.tarn.table.storage.ParquetTail;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.tail.TailPiece;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;

/**
 * Verifies that storage holds, intact, every file that a retained version reaches, and the catalog
 * every piece of its tail.
 */
public final class WarehouseCheck {
  private final Warehouse warehouse;
  private final Set<ObjectId> tables = new HashSet<>();
  private final Set<String> seen = new HashSet<>();
  private final Set<List<Object>> tails = new HashSet<>();
  private final Map<String, Problem> problems = new LinkedHashMap<>();
  private final Map<String, Loss> losses = new LinkedHashMap<>();
  private final Set<ObjectId> misplaced = new HashSet<>();
  private final List<String> repaired = new ArrayList<>();
  private final boolean repairs;

  private WarehouseCheck(Warehouse warehouse, boolean repairs) {
    this.repairs = repairs;
    this.warehouse = warehouse;
  }

  public static WarehouseCheck run(Warehouse warehouse) {
    return run(warehouse, false);
  }

  /**
   * With {@code repairs}, a metadata file that is lost or damaged is written anew from the
   * catalog's copy.
   */
  public static WarehouseCheck run(Warehouse warehouse, boolean repairs) {
    WarehouseCheck check = new WarehouseCheck(warehouse, repairs);
    warehouse
        .catalog()
        .damage()
        .forEach(damage -> check.add(new Problem(damage, Optional.empty(), Problem.RESTORE)));
    warehouse.catalog().erasures().refresh();
    // What expires while this runs must not be taken for lost.
    try (Reading reading = warehouse.catalog().readers().begin()) {
      warehouse.catalog().retention().leaseAll(reading);
      Roots roots = warehouse.catalog().retention().roots(reading);
      check.checkRetained(roots);
      new Impact(warehouse, roots).of(check.losses.values()).forEach(check::add);
      reading.verify();
    }
    check.checkBackups();
    return check;
  }

  private void checkRetained(Roots roots) {
    Liveness liveness = new Liveness(roots);
    Map<List<Object>, List<String>> derived =
        warehouse.catalog().derivatives().all().stream()
            .collect(
                groupingBy(
                    each -> List.of(each.object(), each.version()),
                    Collectors.mapping(Derivatives.Derivative::location, Collectors.toList())));
    for (Timeline timeline : warehouse.catalog().retention().timelines()) {
      Moment reclaimed = roots.of(timeline.object()).reclaimed();
      timeline.forEach(
          reclaimed.commit(),
          span -> {
            if (liveness.keepsContent(span, reclaimed)) {
              Entry entry = span.entry();
              checkEntry(entry);
              checkTail(entry);
              derived
                  .getOrDefault(List.of(entry.id(), entry.version()), List.of())
                  .forEach(location -> checkEntry(entry.withVersion(location)));
            }
          });
    }
  }

  /** Its pieces must all be there, decode, and hold as many changes as the entry says. */
  private void checkTail(Entry entry) {
    TailRef tail = entry.tail();
    if (tail.isEmpty() || !tails.add(List.of(entry.id(), tail))) {
      return;
    }
    try {
      long rows =
          warehouse
              .catalog()
              .tails()
              .chain(entry.id(), tail.after(), tail.last(), commit -> false)
              .stream()
              .map(TailPiece::read)
              .mapToLong(TailPiece::changedRows)
              .sum();
      if (rows != tail.rows()) {
        report(
            entry,
            "its tail up to commit %d has %d changes instead of %d"
                .formatted(tail.last(), rows, tail.rows()));
      }
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.DAMAGED_DATA) {
        throw failure;
      }
      report(entry, String.valueOf(failure.getMessage()));
    }
  }

  private void checkBackups() {
    BackupFolder folder = BackupFolder.of(warehouse.storage());
    for (Backup backup : warehouse.catalog().backups().inWarehouse()) {
      String file = folder.fileOf(backup.id());
      try {
        Header unused =
            folder.store().stream(
                file, content -> BackupReader.verify(content, Storage.nameOf(file)));
      } catch (TarnException failure) {
        if (failure.code() == ErrorCode.STORAGE_UNAVAILABLE) {
          throw failure;
        } else if (warehouse.catalog().backups().inWarehouse().contains(backup)) {
          add(
              new Problem(
                  String.valueOf(failure.getMessage()),
                  Optional.empty(),
                  "Take another with tarn backup, and then DROP BACKUP '" + backup.id() + "'."));
        }
      }
    }
  }

  private void add(Problem problem) {
    problems.putIfAbsent(problem.text(), problem);
  }

  /** For a fault of a tail, which only the metadata database holds. */
  private void report(Entry entry, String problem) {
    add(new Problem(Loss.about(entry, problem), Optional.empty(), Problem.RESTORE));
  }

  public long tables() {
    return tables.size();
  }

  public long files() {
    return seen.size();
  }

  public List<String> problems() {
    return List.copyOf(problems.keySet());
  }

  public List<Problem> findings() {
    return List.copyOf(problems.values());
  }

  /** The files that were written anew. */
  public List<String> repaired() {
    return repaired;
  }

  /** How many tables of main name files by a former place of the warehouse. */
  public long misplaced() {
    Catalog catalog = warehouse.catalog();
    CatalogSnapshot main = catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit());
    return misplaced.stream()
        .flatMap(id -> main.live(id).stream())
        .filter(
            table ->
                !table.isInternal()
                    && warehouse.table(table).liveFiles().stream()
                        .anyMatch(file -> warehouse.storage().isStale(file.location())))
        .count();
  }

  private void checkEntry(Entry entry) {
    if (entry.kind() == Entry.Kind.TABLE) {
      tables.add(entry.id());
    }
    if (entry.kind() != Entry.Kind.SCHEMA
        && checkDocument(entry, entry.version())
        && entry.kind() == Entry.Kind.TABLE) {
      attempt(
          entry, entry.version(), () -> checkSnapshots(entry, warehouse.metadata(entry.version())));
    }
  }

  private void checkSnapshots(Entry entry, TableMetadata metadata) {
    FileIO io = warehouse.documents().batch();
    metadata
        .statisticsFiles()
        .forEach(file -> checkStatistics(entry, file.path(), file.fileSizeInBytes()));
    metadata
        .partitionStatisticsFiles()
        .forEach(file -> checkStatistics(entry, file.path(), file.fileSizeInBytes()));
    for (Snapshot snapshot : metadata.snapshots()) {
      if (checkDocument(entry, snapshot.manifestListLocation())) {
        snapshot.allManifests(io).forEach(manifest -> checkDocument(entry, manifest.path()));
        warehouse.manifests().dataFiles(metadata, snapshot).forEach(file -> checkFile(entry, file));
        warehouse
            .manifests()
            .deleteFiles(metadata, snapshot)
            .forEach(file -> checkFile(entry, file));
      }
    }
  }

  private void checkStatistics(Entry entry, String location, long bytes) {
    if (seen.add(location)) {
      attempt(entry, location, () -> Checksum.verify(warehouse.storage(), location, bytes));
    }
  }

  /** Returns whether the document is new to this check. */
  private boolean checkDocument(Entry entry, String location) {
    boolean first = seen.add(location);
    if (first) {
      attempt(
          entry,
          location,
          () -> {
            try {
              if (!Arrays.equals(
                  warehouse.storage().stream(location, InputStream::readAllBytes),
                  warehouse.documents().read(location))) {
                throw damaged(location, "it differs from the catalog's copy");
              }
            } catch (TarnException failure) {
              if (!repairs || !repair(entry, location)) {
                throw failure;
              }
            }
          });
    }
    return first;
  }

  /** Only in the lake's own folders, and only from a copy that is itself sound. */
  private boolean repair(Entry entry, String location) {
    Optional<byte[]> copy =
        warehouse
            .catalog()
            .document(location)
            .filter(unused -> warehouse.newFiles().lookedAfter().test(location));
    if (copy.isPresent() && entry.kind() == Entry.Kind.TABLE) {
      Set<String> unused = warehouse.newFiles().reachedBy(warehouse.metadata(entry.version()));
    }
    copy.ifPresent(
        content -> {
          warehouse.storage().writeOnce(location, content);
          repaired.add(Storage.nameOf(warehouse.storage().resolve(location)));
        });
    return copy.isPresent();
  }

  private void checkFile(Entry entry, ContentFile<?> file) {
    // One Puffin file holds many deletion vectors.
    String location = file.location();
    if (warehouse.storage().isStale(location)) {
      misplaced.add(entry.id());
    }
    if (seen.add(
        file instanceof DeleteFile delete && delete.contentOffset() != null
            ? location + "@" + delete.contentOffset()
            : location)) {
      attempt(
          entry,
          location,
          () -> {
            Checksum.verify(warehouse.storage(), location, file.fileSizeInBytes());
            if (file.format() == FileFormat.PUFFIN) {
              checkPuffin(location);
              warehouse.deletedRows().read((DeleteFile) file, new Cancellation());
            } else if (file.format() == FileFormat.PARQUET && !Checksum.isIn(location)) {
              checkParquet(file);
            }
          });
    }
  }

  private void checkPuffin(String location) throws IOException {
    try (PuffinReader reader = Puffin.read(warehouse.storage().newInputFile(location)).build()) {
      reader.fileMetadata();
    }
  }

  /**
   * Decodes every value of another engine's file, which can be damaged anywhere and keep its size.
   */
  private void checkParquet(ContentFile<?> file) {
    String location = file.location();
    Path copy = warehouse.scratch().resolve("check-" + UUID.randomUUID());
    try (DuckSession session = warehouse.duck().session()) {
      Optional<Path> direct = warehouse.storage().directPath(location);
      if (direct.isEmpty()) {
        // Not through the cache, whose copy proves nothing about the store's.
        warehouse.storage().stream(
            location, content -> Files.copy(content, copy, StandardCopyOption.REPLACE_EXISTING));
      }
      Path path = direct.orElse(copy);
      long rows = ParquetTail.footer(path, location).getNum_rows();
      if (rows != file.recordCount()) {
        throw damaged(location, "it has " + rows + " rows instead of " + file.recordCount());
      }
      session.list(
          "SELECT max(hash(COLUMNS(*))) FROM read_parquet("
              + Quoting.literal(Duck.patternFor(path))
              + ", hive_partitioning := false)",
          row -> true);
    } finally {
      Storage.discardFolder(copy);
    }
  }

  private TarnException damaged(String location, String reason) {
    return Checksum.damaged(warehouse.storage().resolve(location), reason);
  }

  @FunctionalInterface
  private interface Step {
    void run() throws IOException;
  }

  private void attempt(Entry entry, String location, Step step) {
    String file = Storage.nameOf(warehouse.storage().resolve(location));
    String problem;
    try {
      step.run();
      return;
    } catch (IOException | RuntimeException failure) {
      if (failure instanceof TarnException known && known.code() == ErrorCode.STORAGE_UNAVAILABLE) {
        throw known;
      }
      String reason = String.valueOf(failure.getMessage());
      problem = reason.contains(file) ? reason : file + " is damaged: " + reason;
    }
    losses.putIfAbsent(Loss.about(entry, problem), new Loss(entry, location, problem));
  }
}
