package dev.tarn.table.moving;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.retention.Custody;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Graft;
import dev.tarn.table.HostedVersion;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.BackupFolder;
import dev.tarn.table.external.ForeignMetadata;
import dev.tarn.table.external.Updates;
import dev.tarn.table.scan.FileReads;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.Imported;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.InputFile;

/** A table that lies elsewhere, checked and ready to become one of the lake's. */
public final class Arrival {
  /** Each takes room in the policy of an engine's credentials. */
  private static final int MOST_FOLDERS = 4;

  private final Warehouse warehouse;
  private final String source;
  private final TableMetadata metadata;
  private final List<DataFile> unlisted;
  private final Set<String> files;
  private final List<String> folders;

  /** {@code unlisted} are data files that the metadata has no snapshot for yet. */
  Arrival(Warehouse warehouse, String source, TableMetadata metadata, List<DataFile> unlisted) {
    this.warehouse = warehouse;
    this.source = source;
    this.metadata = metadata;
    this.unlisted = unlisted;
    requireReadable(metadata);
    files = new HashSet<>(warehouse.newFiles().reachedBy(metadata));
    unlisted.forEach(file -> files.add(file.location()));
    dataFiles().forEach(FileReads::requireParquet);
    folders = foldersOf(warehouse.storage());
  }

  /** The lake must reach its files with its own credentials, since the other catalog may go. */
  public static Arrival ofCatalog(Warehouse warehouse, HostedVersion version) {
    TableMetadata metadata = version.metadata();
    try {
      return new Arrival(
          warehouse,
          requireNonNullElse(metadata.metadataFileLocation(), metadata.location()),
          metadata,
          List.of());
    } catch (TarnException failure) {
      throw failure.code() == ErrorCode.NOT_SUPPORTED || failure.hint().isPresent()
          ? failure
          : failure.withHint(
              "Tarn reads an imported table with the server's own credentials, and not with the catalog's.");
    }
  }

  /** Takes a metadata file, or a folder of Parquet files. */
  public static Arrival at(Warehouse warehouse, String location, Cancellation cancellation) {
    Storage storage = warehouse.storage();
    String resolved = storage.canonical(location);
    if (!resolved.matches("(?s).*\\.json(\\.gz)?")) {
      return new ParquetFolder(warehouse, resolved, cancellation).arrival();
    } else if (storage.find(resolved).isEmpty()) {
      throw Store.missing(Storage.nameOf(resolved));
    }
    InputFile file = warehouse.documents().batch().newInputFile(resolved);
    return new Arrival(
        warehouse,
        resolved,
        ForeignMetadata.parse(resolved, "table", () -> TableMetadataParser.read(file)),
        List.of());
  }

  private static void requireReadable(TableMetadata metadata) {
    Updates.checkSupported(metadata);
    if (metadata.snapshots().stream()
        .anyMatch(snapshot -> snapshot.manifestListLocation() == null)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "a snapshot without a manifest list is not supported");
    } else if (metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "Iceberg's table encryption is not supported");
    }
  }

  /**
   * The table's own folder, and those that its properties send files to, as far as they hold any.
   */
  private List<String> foldersOf(Storage storage) {
    List<String> found = new ArrayList<>();
    for (String folder :
        Stream.of(
                Stream.of(metadata.location()),
                Imported.PATHS.stream()
                    .flatMap(name -> Stream.ofNullable(metadata.properties().get(name))),
                Imported.in(metadata).stream().flatMap(earlier -> earlier.folders().stream()),
                files.stream()
                    .sorted()
                    .map(file -> file.substring(0, Math.max(0, file.lastIndexOf('/'))))
                    .distinct())
            .flatMap(some -> some)
            .toList()) {
      if (found.size() < MOST_FOLDERS
          && found.stream().noneMatch(outer -> storage.contains(outer, folder + "/file"))
          && (found.isEmpty() || files.stream().anyMatch(file -> storage.contains(folder, file)))) {
        found.add(storage.canonical(folder));
      }
    }
    for (String folder : found) {
      if (storage.contains(folder, storage.rootLocation() + "/file")
          || storage.contains(ProjectionFolder.parentIn(storage), folder + "/file")
          || (folder + "/").startsWith(BackupFolder.of(storage).location())
          || folder.indexOf('\n') >= 0) {
        throw new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE,
            "the folder %s holds the lake's own files, so it cannot be one table's",
            Storage.nameOf(folder));
      }
    }
    return found;
  }

  /** Throws if the lake's clean-up has a claim to one of its files, or has taken one. */
  public void requireForeign(boolean managed) {
    Storage storage = warehouse.storage();
    // Whoever may read the table gets to read its folders.
    Stream<String> made =
        folders.stream()
            .map(folder -> folder + "/data")
            .filter(folder -> storage.madeFolderOf(folder).isPresent());
    Optional<String> own =
        Stream.concat(files.stream(), made)
            .filter(warehouse.newFiles().lookedAfter())
            .filter(file -> !managed || storage.madeFolderOf(storage.canonical(file)).isPresent())
            .min(Comparator.naturalOrder());
    if (own.isPresent()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE, "the lake looks after %s already", Storage.nameOf(own.get()))
          .withHint("UNDROP TABLE brings a dropped table back, and CREATE TABLE AS copies one.");
    }
  }

  /**
   * Throws if managing these would let clean-up into a folder of another imported table, on any
   * branch, or dropped and still retained. It reads every table's metadata.
   */
  public static void requireOwnFolders(
      Warehouse warehouse, Map<String, List<String>> foldersByUuid) {
    Predicate<String> managed = warehouse.newFiles().lookedAfter();
    List<String> taken =
        foldersByUuid.values().stream().flatMap(List::stream).map(folder -> folder + "/").toList();
    for (Timeline timeline : warehouse.catalog().retention().timelines()) {
      Entry table = timeline.latest();
      if (table.kind() != Entry.Kind.TABLE || !warehouse.catalog().hasDocument(table.version())) {
        continue;
      }
      TableMetadata other = warehouse.metadata(table.version());
      for (String folder : Imported.in(other).map(Imported::folders).orElse(List.of())) {
        String within = folder + "/";
        if (!foldersByUuid.containsKey(Imported.uuidOf(other))
            && taken.stream().anyMatch(own -> own.startsWith(within) || within.startsWith(own))
            && !managed.test(within + "file")) {
          throw new TarnException(
                  ErrorCode.WRONG_STATE,
                  "%s also holds files of table \"%s\", which is not managed",
                  Storage.nameOf(folder),
                  table.name())
              .withHint(
                  "Manage both in one statement, or neither. A dropped table counts until clean-up has expired it.");
        }
      }
    }
  }

  public List<String> folders() {
    return folders;
  }

  public boolean isManaged() {
    return warehouse.newFiles().lookedAfter().test(folders.get(0) + "/file");
  }

  /** What tells it from other tables, also after it has changed. */
  public String uuid() {
    return Imported.uuidOf(metadata);
  }

  public String source() {
    return source;
  }

  /** The last part of its folder's path. */
  public String name() {
    return folders.get(0).substring(folders.get(0).lastIndexOf('/') + 1);
  }

  public long snapshots() {
    return metadata.snapshots().size();
  }

  private List<DataFile> dataFiles() {
    return Stream.concat(
            warehouse.manifests().liveFiles(metadata).stream().map(LiveFile::data),
            unlisted.stream())
        .toList();
  }

  public Run.Volume volume() {
    List<DataFile> data = dataFiles();
    return new Run.Volume(data.size(), data.stream().mapToLong(DataFile::fileSizeInBytes).sum());
  }

  /** Whether it is an earlier or a later version of a table. */
  public boolean isSameAs(Table table) {
    return uuid().equals(table.metadata().uuid());
  }

  /** Whether it has a data file that a table which {@link #isSameAs} it has never named. */
  public boolean hasMovedOnFrom(Table table) {
    return unlisted.isEmpty()
        ? Imported.in(table.metadata())
            .filter(imported -> !imported.source().equals(source))
            .isPresent()
        : !warehouse.newFiles().reachedBy(table.metadata()).containsAll(files);
  }

  /** Makes it a new table of the transaction. */
  public void enter(Transaction transaction, Entry entry, boolean managed) {
    // Its writer's clock may have been ahead.
    long now =
        metadata.snapshots().stream()
            .mapToLong(snapshot -> snapshot.timestampMillis() + 1)
            .reduce(System.currentTimeMillis(), Math::max);
    Imported imported = new Imported(source, Instant.ofEpochMilli(now), folders);
    Table table =
        Graft.arriving(warehouse, entry, imported.onto(metadata, warehouse.storage().newFolder()));
    transaction.adopt(entry, Optional.of(Graft.withFiles(table, unlisted, Map.of())));
    transaction.attach(warehouse.newFiles().guarding(files), Set.of());
    if (managed) {
      manage(transaction);
    }
  }

  /**
   * Lets clean-up delete those of its files that the lake's commits have named, once they have
   * expired.
   */
  public void manage(Transaction transaction) {
    folders.forEach(
        folder ->
            transaction.attach(
                new Custody(folder, Optional.of(warehouse.storage().rootLocation())).regardless(),
                Set.of()));
  }
}
