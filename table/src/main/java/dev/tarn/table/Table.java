package dev.tarn.table;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.duck.plan.Demand;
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
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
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
    return warehouse.storage().resolve(metadata.location());
  }

  /** How many data files a full scan reads. */
  public int dataFileCount() {
    return warehouse.manifests().liveFiles(metadata).size() + changes.added().size();
  }

  /**
   * Whether its files come through the cache, so that it pays to know what a query needs of them.
   */
  public boolean isRemote() {
    return warehouse.storage().directPath(location() + "/data").isEmpty();
  }

  /**
   * For a table of one data file, the most that {@link #scan} can give without fetching any of it.
   */
  public Optional<Demand> atHand(List<TableColumn> columns) {
    List<LiveFile> remote = isRemote() ? liveFiles() : List.of();
    return remote.isEmpty()
        ? Optional.of(Demand.ALL)
        : builder(columns, false).cached(remote.get(0));
  }

  /**
   * SQL for the rows of the files that can pass {@code filter}. It does not apply the filter.
   *
   * @param columns some of the table's, possibly under other names, which filter and demand use too
   * @param withIdentity whether {@link Scan#ROW} and {@link Scan#ROW_ID} follow them
   */
  public Scan scan(
      List<TableColumn> columns,
      Filter filter,
      Demand demand,
      boolean withIdentity,
      Cancellation cancellation) {
    List<LiveFile> all = liveFiles();
    List<LiveFile> files = Pruner.prune(metadata, all, columns, filter);
    if (demand.rows() == Long.MAX_VALUE) {
      warehouse.deletedRows().load(files, cancellation);
    }
    return builder(columns, withIdentity)
        .build(files, this::deletedFrom, all.size() - files.size(), demand, cancellation);
  }

  Scan scan(List<TableColumn> columns, List<LiveFile> files, boolean withIdentity, int skipped) {
    return builder(columns, withIdentity)
        .build(files, this::deletedFrom, skipped, Demand.ALL, new Cancellation());
  }

  private ScanBuilder builder(List<TableColumn> columns, boolean withIdentity) {
    return new ScanBuilder(
        warehouse.storage(),
        warehouse.layouts(),
        warehouse.scanFunctions(),
        metadata,
        columns,
        withIdentity);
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
        warehouse.storage().resolve(file.location()),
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
                    requireNonNullElse(snapshot.operation(), ""),
                    snapshot.manifestListLocation(),
                    Map.copyOf(requireNonNullElse(snapshot.summary(), Map.of()))))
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
