package dev.tarn.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import dev.tarn.duck.Duck;
import dev.tarn.table.cleanup.NewFiles;
import dev.tarn.table.scan.DeletedRows;
import dev.tarn.table.scan.Layouts;
import dev.tarn.table.scan.Manifests;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.ScanBuilder;
import dev.tarn.table.scan.ScanFunctions;
import dev.tarn.table.scan.TailReads;
import dev.tarn.table.schema.RemoteShape;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.HostedStores;
import dev.tarn.table.storage.MetadataFile;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.tail.TailCache;
import dev.tarn.table.write.DataWriter;
import dev.tarn.table.write.DeleteWriter;
import dev.tarn.table.write.WriteFunctions;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;

/** A lake's tables and views: their files, and the caches of what never changes in them. */
public final class Warehouse {
  private final Catalog catalog;
  private final Storage storage;
  private final Path scratch;
  private final Duck duck;
  private final Documents documents;
  private final Manifests manifests;
  private final DeletedRows deletedRows;
  private final Layouts layouts;
  private final ScanFunctions scanFunctions;
  private final WriteFunctions writeFunctions;
  private final TailReads tailReads;
  private final TableLocks publishing = new TableLocks();
  private final TailCache tails;
  private final Stamps stamps;
  private final long tailRows;
  private final Rewriter rewriter = new Rewriter(this);
  private volatile BiConsumer<BranchId, ObjectId> onFullTail = (branch, table) -> {};
  private final Cache<String, TableMetadata> metadata =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(20_000)
          .<String, TableMetadata>weigher(
              (location, parsed) -> 5 + parsed.snapshots().size() + parsed.lastColumnId() / 10)
          .build();

  /**
   * Opens the warehouse.
   *
   * @param scratch this process's folder for unfinished files
   * @param duck an instance that can read that folder, the cache and a local warehouse
   * @param tailRows {@code tail_rows} for the tables that do not set it
   */
  public Warehouse(
      Catalog catalog, Storage storage, Path scratch, Duck duck, OptionalInt tailRows) {
    this.catalog = catalog;
    this.tailRows = tailRows.orElse(TableOptions.DEFAULT_TAIL_ROWS);
    tails = new TailCache(catalog.tails());
    stamps = new Stamps(catalog);
    this.storage = storage;
    this.scratch = scratch;
    this.duck = duck;
    documents = new Documents(catalog, storage);
    manifests = new Manifests(documents);
    deletedRows = new DeletedRows(storage, duck);
    layouts = new Layouts(storage);
    scanFunctions = new ScanFunctions();
    writeFunctions = new WriteFunctions();
    tailReads = new TailReads();
    enable(duck);
  }

  private Warehouse(Warehouse from, Storage storage) {
    this.storage = storage;
    catalog = from.catalog;
    tailRows = 0;
    tails = from.tails;
    stamps = from.stamps;
    scratch = from.scratch;
    duck = from.duck;
    scanFunctions = from.scanFunctions;
    writeFunctions = from.writeFunctions;
    tailReads = from.tailReads;
    boolean shares = from.storage.isHosted();
    documents = shares ? from.documents.over(storage) : new Documents(catalog, storage);
    manifests = shares ? from.manifests.over(documents) : new Manifests(documents);
    deletedRows = shares ? from.deletedRows.over(storage) : new DeletedRows(storage, duck);
    layouts = shares ? from.layouts.over(storage) : new Layouts(storage);
  }

  /**
   * One for the files of another catalog. Made of the lake's, it has caches of its own, and those
   * that are made of it in turn share them.
   */
  public Warehouse over(HostedStores stores) {
    return new Warehouse(this, storage.over(stores));
  }

  /** Lets sessions of an instance run scans and writes. */
  public void enable(Duck instance) {
    scanFunctions.registerOn(instance);
    tailReads.registerOn(instance);
    writeFunctions.registerOn(instance);
  }

  public Catalog catalog() {
    return catalog;
  }

  /** A committed version of a table. Of another catalog's, it has only the columns. */
  public Table table(Entry entry) {
    TableMetadata version =
        entry.isRemote()
            ? metadata.get(entry.version(), RemoteShape::parse)
            : metadata(entry.version());
    return new Table(this, entry, version, entry.tail(), ChangeSet.EMPTY);
  }

  public Stamps stamps() {
    return stamps;
  }

  public Rewriter rewriter() {
    return rewriter;
  }

  /**
   * The listener hears of each commit of this process that leaves a tail due for a flush. It must
   * not block.
   */
  public void onFullTail(BiConsumer<BranchId, ObjectId> listener) {
    onFullTail = listener;
  }

  void announceFullTail(BranchId branch, ObjectId table) {
    onFullTail.accept(branch, table);
  }

  /** A committed version of a view. */
  public View view(Entry entry) {
    return parse(entry.version(), ViewFiles::read);
  }

  /** Runs work while no other session of this process commits to these objects. */
  public <T> T holding(Collection<ObjectId> objects, Cancellation cancellation, Supplier<T> work) {
    return publishing.holding(objects, cancellation, work);
  }

  /**
   * As {@link #holding}, for a commit that has lost so many races. After a few, other nodes wait
   * too.
   */
  public <T> T insisting(
      int losses,
      BranchId branch,
      Collection<ObjectId> objects,
      Cancellation cancellation,
      Supplier<T> work) {
    return holding(
        objects, cancellation, () -> catalog.turns().after(losses, branch, objects, work));
  }

  public TableMetadata metadata(String location) {
    Optional<TableMetadata> imported = ImportedPast.metadata(location, this::metadataFile);
    return imported.orElseGet(() -> metadataFile(location));
  }

  private TableMetadata metadataFile(String location) {
    return metadata.get(
        location,
        unused -> parse(location, content -> new MetadataFile(location, content).parse()));
  }

  private <T> T parse(String location, Function<byte[], T> parser) {
    return documents.parsing(location, () -> parser.apply(documents.read(location)));
  }

  public Storage storage() {
    return storage;
  }

  public Path scratch() {
    return scratch;
  }

  public Duck duck() {
    return duck;
  }

  public NewFiles newFiles() {
    return new NewFiles(catalog, storage, documents);
  }

  public Layouts layouts() {
    return layouts;
  }

  public Documents documents() {
    return documents;
  }

  public Manifests manifests() {
    return manifests;
  }

  DataWriter writer(Table table, DataWriter.Shape shape) {
    return writer(table.metadata(), table.entry().name(), shape);
  }

  public DataWriter writer(TableMetadata metadata, String table, DataWriter.Shape shape) {
    return new DataWriter(storage, scratch, writeFunctions, metadata, table, shape);
  }

  public DeleteWriter deleteWriter() {
    return new DeleteWriter(storage, scratch, duck, writeFunctions);
  }

  TableLocks publishing() {
    return publishing;
  }

  /** Reads any files as these columns of a table's metadata. */
  public ScanBuilder scanBuilder(
      TableMetadata version, List<TableColumn> columns, RowLineage identity) {
    return new ScanBuilder(storage, layouts, scanFunctions, tailReads, version, columns, identity);
  }

  TailCache tails() {
    return tails;
  }

  long tailRows() {
    return tailRows;
  }

  public DeletedRows deletedRows() {
    return deletedRows;
  }

  WriteFunctions writeFunctions() {
    return writeFunctions;
  }
}
