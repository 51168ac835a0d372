package dev.tarn.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.TailRef;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.duck.plan.Demand;
import dev.tarn.duck.plan.Filter;
import dev.tarn.table.ChangeSet.Reach;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Pruner;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.ScanBuilder;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.Definition;
import dev.tarn.table.schema.DefinitionEditor;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.Imported;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.NewDefinition;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.Tail;
import dev.tarn.table.tail.TailLimits;
import dev.tarn.table.tail.TailRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One version of a table: a committed one, or that with a transaction's changes. It is immutable.
 */
public sealed class Table permits HostedTable {
  private final Warehouse warehouse;
  private final Entry entry;
  private final TableMetadata metadata;
  private final TailRef tailRef;
  private final ChangeSet changes;

  private volatile @Nullable Tail tail;

  Table(
      Warehouse warehouse,
      Entry entry,
      TableMetadata metadata,
      TailRef tailRef,
      ChangeSet changes) {
    this.tailRef = tailRef;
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
    return fieldId(path).isPresent();
  }

  /** The id of a column, or of a field within one. */
  public Optional<Integer> fieldId(List<String> path) {
    return Fields.find(shown().schema(), path).map(field -> field.fieldId());
  }

  /** The ids of its columns and of all fields within them, in ascending order. */
  public List<Integer> fieldIds() {
    return shown().schema().idToName().keySet().stream().sorted().toList();
  }

  /** The names that lead to a field, if this version has it. */
  public Optional<List<String>> pathOf(int fieldId) {
    return Optional.of(Fields.pathOf(shown().schema(), fieldId)).filter(path -> !path.isEmpty());
  }

  /** The ids of the columns that are in its primary key, or hold a field that is. */
  public Set<Integer> keyColumns() {
    return metadata.schema().identifierFieldIds().stream()
        .map(id -> Fields.ancestry(metadata.schema(), id).get(0).fieldId())
        .collect(toSet());
  }

  /** What tells its definition from those that it has replaced. */
  public String generation() {
    return shown().property(MetadataEdits.GENERATION, "");
  }

  /** The metadata by whose ids callers know the fields. */
  TableMetadata shown() {
    return metadata;
  }

  /** The columns under the ids that the files have. */
  List<TableColumn> stored(List<TableColumn> columns) {
    return columns;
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
    return warehouse.storage().directPath(location() + "/data").isEmpty()
        || Imported.in(metadata).isPresent();
  }

  /**
   * For a table of one data file, the most that {@link #scan} can give without fetching any of it.
   */
  public Optional<Demand> atHand(List<TableColumn> columns) {
    List<LiveFile> remote = isRemote() ? liveFiles() : List.of();
    return remote.isEmpty()
        ? Optional.of(Demand.ALL)
        : builder(columns, RowLineage.NONE).cached(remote.get(0));
  }

  /**
   * SQL for the rows of the tail, and of the files that can pass {@code filter}. It does not apply
   * the filter.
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
    return scan(columns, filter, demand, withIdentity, Scan.Statistics.SHOWN, cancellation);
  }

  public Scan scan(
      List<TableColumn> columns,
      Filter filter,
      Demand demand,
      boolean withIdentity,
      Scan.Statistics statistics,
      Cancellation cancellation) {
    List<LiveFile> all = liveFiles();
    List<LiveFile> files = Pruner.prune(metadata, all, stored(columns), filter);
    if (demand.rows() == Long.MAX_VALUE) {
      warehouse.deletedRows().load(files, cancellation);
    }
    return builder(columns, withIdentity ? RowLineage.IDS : RowLineage.NONE)
        .with(statistics)
        .build(
            new Sources(files, tailRows()),
            this::deletedFrom,
            all.size() - files.size(),
            demand,
            cancellation);
  }

  /**
   * SQL for some of its rows. Unless {@code identity} is none, {@link Scan#ROW} and its columns
   * follow.
   */
  public Scan scan(
      List<TableColumn> columns, Sources sources, RowLineage identity, Cancellation cancellation) {
    return builder(columns, identity)
        .build(sources, this::deletedFrom, 0, Demand.ALL, cancellation);
  }

  /** As {@link #scan(List, Sources, RowLineage, Cancellation)}, for just these of its live rows. */
  public Scan scan(
      List<TableColumn> columns,
      Map<String, RoaringBitmap> rows,
      RowLineage identity,
      Cancellation cancellation) {
    Sources sources =
        new Sources(
            liveFiles().stream().filter(file -> rows.containsKey(file.location())).toList(),
            tailRows().stream().filter(row -> row.isAmong(rows)).toList());
    Function<LiveFile, RoaringBitmap> others =
        file ->
            RoaringBitmap.flip(
                requireNonNull(rows.get(file.location())), 0, file.data().recordCount());
    return builder(columns, identity).build(sources, others, 0, Demand.ALL, cancellation);
  }

  private ScanBuilder builder(List<TableColumn> columns, RowLineage identity) {
    return warehouse.scanBuilder(metadata, stored(columns), identity);
  }

  /** The table without these rows, which a scan of this very version located. */
  public Table removing(Scan.Positions rows) {
    return with(metadata, changes.removing(rows.byFile()));
  }

  /** The table without any of the rows that it has now. This reads no data file. */
  public Table truncated() {
    Map<String, RoaringBitmap> all = RowSets.of(tailRows());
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
            TableOptions.keepingRetention(metadata, options),
            metadata.location(),
            Optional.of(MetadataEdits.raise(metadata, taken))),
        taken);
  }

  /** This table with the rows and the definition of a committed version of it. */
  public Table restored(Table earlier) {
    return new Table(
        warehouse,
        entry,
        TableOptions.withRetentionOf(metadata, MetadataEdits.revive(earlier.metadata, metadata)),
        earlier.tailRef,
        ChangeSet.EMPTY.reaching(Reach.REPLACEMENT, Marks.Allotment.NONE));
  }

  public Listing listing() {
    return new Listing(warehouse, this);
  }

  /** The size of the files and tail rows that its transaction has added. */
  public long addedBytes() {
    return changes.added().stream().mapToLong(DataFile::fileSizeInBytes).sum()
        + changes.rows().stream().mapToLong(row -> row.cells().bytes()).sum();
  }

  /** The size of its data files that an earlier version lacks. */
  public long bytesBeyond(Optional<Table> earlier) {
    Set<String> known =
        earlier.stream()
            .flatMap(table -> table.liveFiles().stream())
            .map(LiveFile::location)
            .collect(toSet());
    return liveFiles().stream()
        .filter(file -> !known.contains(file.location()))
        .mapToLong(file -> file.data().fileSizeInBytes())
        .sum();
  }

  /**
   * The rows that position deletes leave. It is the true count unless there are equality deletes.
   */
  public long rowCount() {
    return tailRows().size()
        + liveFiles().stream()
            .mapToLong(file -> file.data().recordCount() - deletedFrom(file).getLongCardinality())
            .sum();
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** Its committed tail. */
  public TailRef tailRef() {
    return tailRef;
  }

  public TailLimits tailLimits() {
    TailLimits limits = TableOptions.tailLimits(metadata, warehouse.tailRows());
    return entry.parent().equals(TemporaryObjects.SCHEMA) || entry.isRemote()
        ? new TailLimits(0, limits.bytes(), limits.age())
        : limits;
  }

  /** What its committed tail adds up to. */
  public Tail tail() {
    Tail known = tail;
    if (known == null) {
      known = warehouse.tails().of(entry, tailRef);
      tail = known;
    }
    return known;
  }

  /** Its live rows that are in no file. */
  public List<TailRow> tailRows() {
    if (changes.isEmpty()) {
      return tail().rows();
    }
    return Stream.concat(
            tail().rows().stream().filter(row -> !row.isAmong(changes.removed())),
            changes.pending().stream())
        .toList();
  }

  /** All its rows. */
  public Sources sources() {
    return new Sources(liveFiles(), tailRows());
  }

  /** The table as its metadata file has it. */
  public Table beneathTail() {
    return new Table(warehouse, entry, metadata, TailRef.NONE, changes);
  }

  Warehouse warehouse() {
    return warehouse;
  }

  ChangeSet changes() {
    return changes;
  }

  Table with(TableMetadata newMetadata, ChangeSet newChanges) {
    return new Table(warehouse, entry, newMetadata, tailRef, newChanges);
  }

  Table as(Entry newEntry) {
    return new Table(warehouse, newEntry, metadata, tailRef, changes);
  }

  /** The data files from which neither the tail nor the transaction has removed the last row. */
  public List<LiveFile> liveFiles() {
    List<LiveFile> committed = warehouse.manifests().liveFiles(metadata);
    Map<String, RoaringBitmap> byTail = tail().removed();
    if (changes.isEmpty() && byTail.isEmpty()) {
      return committed;
    }
    return Stream.concat(committed.stream(), changes.added().stream().map(LiveFile::of))
        .filter(
            file ->
                !(changes.removed().containsKey(file.location())
                        || byTail.containsKey(file.location()))
                    || deletedFrom(file).getLongCardinality() < file.data().recordCount())
        .toList();
  }

  /** The positions that delete files, the tail and the transaction take from a file. */
  public RoaringBitmap deletedFrom(LiveFile file) {
    RoaringBitmap deleted = warehouse.deletedRows().of(file);
    for (Map<String, RoaringBitmap> removed : List.of(tail().removed(), changes.removed())) {
      RoaringBitmap more = removed.get(file.location());
      deleted = more == null ? deleted : RoaringBitmap.or(deleted, more);
    }
    return deleted;
  }

  public RoaringBitmap liveRows(LiveFile file) {
    return RoaringBitmap.andNot(
        RoaringBitmap.bitmapOfRange(0, file.data().recordCount()), deletedFrom(file));
  }

  private Table replacedBy(TableMetadata replacement, Marks taken) {
    return new Table(
        warehouse,
        entry,
        replacement,
        TailRef.NONE,
        ChangeSet.EMPTY.reaching(Reach.REPLACEMENT, allotment(taken, replacement)));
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
