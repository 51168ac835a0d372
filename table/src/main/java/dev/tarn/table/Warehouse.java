package dev.tarn.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import dev.tarn.duck.Duck;
import dev.tarn.table.scan.DeletedRows;
import dev.tarn.table.scan.Layouts;
import dev.tarn.table.scan.Manifests;
import dev.tarn.table.scan.ScanFunctions;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.write.WriteFunctions;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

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
  private final ScanFunctions scanFunctions = new ScanFunctions();
  private final WriteFunctions writeFunctions = new WriteFunctions();
  private final TableLocks publishing = new TableLocks();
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
   */
  public Warehouse(Catalog catalog, Storage storage, Path scratch, Duck duck) {
    this.catalog = catalog;
    this.storage = storage;
    this.scratch = scratch;
    this.duck = duck;
    documents = new Documents(catalog, storage);
    manifests = new Manifests(documents);
    deletedRows = new DeletedRows(storage, duck);
    layouts = new Layouts(storage);
    enable(duck);
  }

  /** Lets sessions of an instance run scans and writes. */
  public void enable(Duck instance) {
    scanFunctions.registerOn(instance);
    writeFunctions.registerOn(instance);
  }

  public Catalog catalog() {
    return catalog;
  }

  /** A committed version of a table. */
  public Table table(Entry entry) {
    return new Table(this, entry, metadata(entry.version()), ChangeSet.EMPTY);
  }

  /** A committed version of a view. */
  public View view(Entry entry) {
    return parse(entry.version(), ViewFiles::read);
  }

  /** Runs work while no other session of this process commits to these objects. */
  public <T> T holding(Collection<ObjectId> objects, Cancellation cancellation, Supplier<T> work) {
    return publishing.holding(objects, cancellation, work);
  }

  public TableMetadata metadata(String location) {
    return metadata.get(
        location,
        unused ->
            parse(
                location,
                content -> TableMetadataParser.fromJson(location, new String(content, UTF_8))));
  }

  private <T> T parse(String location, Function<byte[], T> parser) {
    return documents.parsing(location, () -> parser.apply(documents.read(location)));
  }

  public Storage storage() {
    return storage;
  }

  Path scratch() {
    return scratch;
  }

  Duck duck() {
    return duck;
  }

  public Documents documents() {
    return documents;
  }

  public Manifests manifests() {
    return manifests;
  }

  Layouts layouts() {
    return layouts;
  }

  DeletedRows deletedRows() {
    return deletedRows;
  }

  ScanFunctions scanFunctions() {
    return scanFunctions;
  }

  WriteFunctions writeFunctions() {
    return writeFunctions;
  }
}
