package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.plan.Filter;
import dev.tarn.table.ChangeSet.Reach;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Pruner;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.ScanBuilder;
import dev.tarn.table.schema.Definition;
import dev.tarn.table.schema.DefinitionEditor;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.NewDefinition;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.write.ParquetFooter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * One version of a table: a committed one, or that with a transaction's changes. It is immutable.
 */
public final class Table {
  private final Warehouse warehouse;
  private final Entry entry;
  private final TableMetadata metadata;
  private final ChangeSet changes;

  /** A data file or a delete file. */
  public record StoredFile(
      String location,
      boolean deletes,
      String format,
      String partition,
      long records,
      long bytes) {}

  /** An Iceberg snapshot, as other engines see it. */
  public record StoredSnapshot(
      long id,
      OptionalLong parentId,
      long sequenceNumber,
      Instant committedAt,
      String operation,
      String manifestList,
      Map<String, String> summary) {}

  Table(Warehouse warehouse, Entry entry, TableMetadata metadata, ChangeSet changes) {
    this.warehouse = warehouse;
    this.entry = entry;
    this.metadata = metadata;
    this.changes = changes;
  }

  /** Its id and name; and as its version, the location of the committed metadata file, if any. */
  public Entry entry() {
    return entry;
  }

  public Definition definition() {
    return Definition.of(metadata);
  }

  /** Whether it has this column, or this field within a column. */
  public boolean hasField(List<String> path) {
    return Fields.find(metadata.schema(), path).isPresent();
  }

  /** The table's folder. */
  public String location() {
    return Storage.location(warehouse.storage().path(metadata.location()));
  }

  /** How many data files a full scan reads. */
  public int dataFileCount() {
    return warehouse.manifests().liveFiles(metadata).size() + changes.added().size();
  }

  /**
   * SQL for the rows of the files that can pass {@code filter}. It does not apply the filter.
   *
   * @param columns some of the table's, possibly under other names, which the filter uses too
   * @param withIdentity whether {@link Scan#ROW} and {@link Scan#ROW_ID} follow them
   */
  public Scan scan(List<TableColumn> columns, Filter filter, boolean withIdentity) {
    List<LiveFile> all = liveFiles();
    List<LiveFile> files = Pruner.prune(metadata, all, columns, filter);
    return scan(columns, files, withIdentity, all.size() - files.size());
  }

  Scan scan(List<TableColumn> columns, List<LiveFile> files, boolean withIdentity, int skipped) {
    return new ScanBuilder(
            warehouse.storage(), warehouse.scanFunctions(), metadata, columns, withIdentity)
        .build(files, this::deletedFrom, skipped);
  }

  /** The table without these rows, which a scan of this very version located. */
  public Table removing(Scan.Positions rows) {
    return with(metadata, changes.removing(rows.byFile()));
  }

  /** The table without any of the rows that it has now. This reads no data file. */
  public Table truncated() {
    Map<String, RoaringBitmap> all = new HashMap<>();
    for (LiveFile file : liveFiles()) {
      RoaringBitmap remaining = liveRows(file);
      if (!remaining.isEmpty()) {
        all.put(file.location(), remaining);
      }
    }
    return with(metadata, changes.removing(all));
  }

  /** The table with a changed definition. */
  public Table edit(Consumer<DefinitionEditor> edit) {
    Marks taken = fieldIdsTaken();
    DefinitionEditor editor =
        new DefinitionEditor(MetadataEdits.raise(metadata, taken), warehouse.documents().batch());
    edit.accept(editor);
    TableMetadata edited = editor.metadata();
    Reach reach =
        edited.formatVersion() == metadata.formatVersion() ? Reach.DEFINITION : Reach.ALL_ROWS;
    return with(edited, changes.under(edited).reaching(reach, allotment(taken, edited)));
  }

  /** The same table, whose commit fails if another transaction changes any row of it first. */
  public Table relyingOnAllRows() {
    return with(metadata, changes.reaching(Reach.ALL_ROWS, changes.fieldIds()));
  }

  /** An empty table in this one's place. A column that keeps its name and type keeps its id. */
  public Table replaced(List<Column> columns, Map<String, String> options) {
    Marks taken = fieldIdsTaken();
    return replacedBy(
        NewDefinition.of(
            columns,
            options,
            metadata.location(),
            Optional.of(MetadataEdits.raise(metadata, taken))),
        taken);
  }

  /** This table with the rows and the definition of a committed version of it. */
  public Table restored(Table earlier) {
    return with(
        MetadataEdits.revive(earlier.metadata, metadata),
        ChangeSet.EMPTY.reaching(Reach.REPLACEMENT, Marks.Allotment.NONE));
  }

  /** This table as another Iceberg writer left it in a metadata file. */
  public Table adopting(String metadataLocation) {
    TableMetadata adopted = warehouse.metadata(metadataLocation);
    if (!adopted.uuid().equals(metadata.uuid())) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "%s is not a version of table \"%s\"",
          metadataLocation,
          entry.name());
    }
    Table next = replacedBy(adopted, MetadataEdits.marksOf(metadata));
    Set<String> known = liveFiles().stream().map(LiveFile::location).collect(toSet());
    next.liveFiles().stream()
        .map(LiveFile::data)
        .filter(file -> !known.contains(file.location()))
        .forEach(this::requireFieldIds);
    return next;
  }

  // DuckDB would read every value of such a file as NULL.
  private void requireFieldIds(DataFile file) {
    Path path = warehouse.storage().path(file.location());
    if (file.format() == FileFormat.PARQUET && !ParquetFooter.read(path).hasFieldIds()) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "%s has no field ids, so its columns cannot be matched with the table's",
              path)
          .withHint("Load its rows with COPY instead.");
    }
  }

  /** The files of this version. Deletes that are not committed yet have no file. */
  public List<StoredFile> files() {
    List<ContentFile<?>> files = new ArrayList<>(liveFiles().stream().map(LiveFile::data).toList());
    if (metadata.currentSnapshot() != null) {
      files.addAll(warehouse.manifests().deleteFiles(metadata, metadata.currentSnapshot()));
    }
    return files.stream().map(this::describe).toList();
  }

  private StoredFile describe(ContentFile<?> file) {
    long bytes =
        file instanceof DeleteFile delete && ContentFileUtil.isDV(delete)
            ? delete.contentSizeInBytes()
            : file.fileSizeInBytes();
    return new StoredFile(
        Storage.location(warehouse.storage().path(file.location())),
        file.content() != FileContent.DATA,
        file.format().name().toLowerCase(Locale.ROOT),
        MetadataEdits.withPartitionSources(metadata)
            .spec(file.specId())
            .partitionToPath(file.partition()),
        file.recordCount(),
        bytes);
  }

  public List<StoredSnapshot> snapshots() {
    return metadata.snapshots().stream()
        .map(
            snapshot ->
                new StoredSnapshot(
                    snapshot.snapshotId(),
                    snapshot.parentId() == null
                        ? OptionalLong.empty()
                        : OptionalLong.of(snapshot.parentId()),
                    snapshot.sequenceNumber(),
                    Instant.ofEpochMilli(snapshot.timestampMillis()),
                    snapshot.operation(),
                    snapshot.manifestListLocation(),
                    Map.copyOf(snapshot.summary())))
        .toList();
  }

  /**
   * The rows that position deletes leave. It is the true count unless there are equality deletes.
   */
  public long rowCount() {
    return liveFiles().stream()
        .mapToLong(file -> file.data().recordCount() - deletedFrom(file).getLongCardinality())
        .sum();
  }

  TableMetadata metadata() {
    return metadata;
  }

  ChangeSet changes() {
    return changes;
  }

  Table with(TableMetadata newMetadata, ChangeSet newChanges) {
    return new Table(warehouse, entry, newMetadata, newChanges);
  }

  Table as(Entry newEntry) {
    return new Table(warehouse, newEntry, metadata, changes);
  }

  List<LiveFile> liveFiles() {
    List<LiveFile> committed = warehouse.manifests().liveFiles(metadata);
    if (changes.isEmpty()) {
      return committed;
    }
    return Stream.concat(committed.stream(), changes.added().stream().map(LiveFile::of))
        .filter(
            file ->
                !changes.removed().containsKey(file.location())
                    || deletedFrom(file).getLongCardinality() < file.data().recordCount())
        .toList();
  }

  RoaringBitmap deletedFrom(LiveFile file) {
    RoaringBitmap committed = warehouse.deletedRows().of(file);
    RoaringBitmap own = changes.removed().get(file.location());
    return own == null ? committed : RoaringBitmap.or(committed, own);
  }

  RoaringBitmap liveRows(LiveFile file) {
    return RoaringBitmap.andNot(
        RoaringBitmap.bitmapOfRange(0, file.data().recordCount()), deletedFrom(file));
  }

  private Table replacedBy(TableMetadata replacement, Marks taken) {
    return with(
        replacement, ChangeSet.EMPTY.reaching(Reach.REPLACEMENT, allotment(taken, replacement)));
  }

  /** The marks above which this transaction allots. They stay put once it has allotted an id. */
  private Marks fieldIdsTaken() {
    Marks.Allotment own = changes.fieldIds();
    return own.from().equals(own.to()) ? warehouse.catalog().marks(entry.id()) : own.from();
  }

  private static Marks.Allotment allotment(Marks taken, TableMetadata metadata) {
    return new Marks.Allotment(
        taken,
        taken.max(new Marks(metadata.lastColumnId(), metadata.lastAssignedPartitionId(), 0)));
  }
}
