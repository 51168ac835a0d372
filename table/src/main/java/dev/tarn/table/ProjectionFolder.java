package dev.tarn.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.TailRef;
import dev.tarn.catalog.sharing.Projection;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.NewDefinition;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.DraftOperations;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.write.DataWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.JsonUtil;

/**
 * The files of one projection: an unpartitioned Iceberg table that no commit names. Each of its
 * metadata files has one snapshot, and that snapshot's id for a name, which nobody can guess.
 */
public final class ProjectionFolder {

  private final Warehouse warehouse;
  private final Storage storage;
  private final String name;

  public ProjectionFolder(Warehouse warehouse, String name) {
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
    this.name = name;
  }

  public static ProjectionFolder fresh(Warehouse warehouse) {
    return new ProjectionFolder(warehouse, warehouse.storage().newUuid());
  }

  public static String parentIn(Storage storage) {
    return storage.rootLocation() + "/projections";
  }

  public String name() {
    return name;
  }

  public String location() {
    return parentIn(storage) + "/" + name;
  }

  public String metadataFile(long snapshot) {
    return location() + "/metadata/" + Long.toHexString(snapshot) + ".metadata.json";
  }

  /** The table as of one of its snapshots. */
  public Table table(ObjectId source, long snapshot) {
    return warehouse.table(entryOf(source, metadataFile(snapshot)));
  }

  private static Entry entryOf(ObjectId source, String version) {
    return new Entry(source, Entry.Kind.TABLE, ObjectId.INTERNAL, "projection", version, false);
  }

  /**
   * A table without rows or files. Its UUID is that of all projections of the source, since clients
   * hold a name to it.
   */
  public Table define(ObjectId source, List<Column> columns) {
    TableMetadata plain = metadataFor(columns);
    String uuid =
        UUID.nameUUIDFromBytes(
                (warehouse.catalog().lakeId() + " " + source.value()).getBytes(UTF_8))
            .toString();
    TableMetadata metadata =
        TableMetadata.buildFrom(plain)
            .assignUUID(uuid)
            .removeProperties(Set.of(MetadataEdits.GENERATION))
            .build();
    return new Table(warehouse, entryOf(source, ""), metadata, TailRef.NONE, ChangeSet.EMPTY);
  }

  /** In version 2, which every engine reads, unless a type needs more. */
  private TableMetadata metadataFor(List<Column> columns) {
    try {
      return NewDefinition.of(columns, Map.of(), location(), Optional.empty());
    } catch (TarnException unfit) {
      return NewDefinition.of(
          columns, Map.of(TableOptions.FORMAT_VERSION, "3"), location(), Optional.empty());
    }
  }

  /**
   * Writes a query's rows, which have the table's columns and types, and a metadata file that adds
   * them to its own.
   */
  public Projection.Content append(Table table, DuckSession session, String selectSql) {
    TableMetadata base = table.metadata();
    List<DataFile> files;
    try (DataWriter.Staging staging =
        warehouse
            .writer(table, DataWriter.Shape.ofNewRows(base, RowLineage.NONE))
            .stage(session, selectSql)) {
      files = staging.place(Optional.empty(), file -> {});
    }
    Documents.Batch documents = warehouse.documents().batch();
    DraftOperations draft = new DraftOperations(base, documents);
    AppendFiles append = SnapshotWriter.onThisThread(draft.table().newAppend());
    files.forEach(append::appendFile);
    append.commit();
    Snapshot snapshot = draft.current().currentSnapshot();
    documents.put(
        metadataFile(snapshot.snapshotId()),
        TableMetadataParser.toJson(alone(draft.current())).getBytes(UTF_8));
    storage.writeAll(documents.written());
    Function<String, Long> total = key -> Long.valueOf(snapshot.summary().get(key));
    return new Projection.Content(
        snapshot.snapshotId(),
        total.apply(SnapshotSummary.TOTAL_RECORDS_PROP),
        total.apply(SnapshotSummary.TOTAL_DATA_FILES_PROP),
        total.apply(SnapshotSummary.TOTAL_FILE_SIZE_PROP));
  }

  /** Without its earlier snapshots and the log of its earlier files. */
  private static TableMetadata alone(TableMetadata metadata) {
    List<Long> earlier =
        metadata.snapshots().stream()
            .map(Snapshot::snapshotId)
            .filter(id -> id != metadata.currentSnapshot().snapshotId())
            .toList();
    ObjectNode json =
        JsonUtil.parse(
            TableMetadataParser.toJson(
                TableMetadata.buildFrom(metadata).removeSnapshots(earlier).build()),
            ObjectNode.class::cast);
    json.putArray("metadata-log");
    return TableMetadataParser.fromJson(json);
  }

  /**
   * Deletes the folders of withdrawn projections, and then their rows. It throws if a file stays.
   */
  public static void reclaim(
      Warehouse warehouse, List<String> withdrawn, Cancellation cancellation) {
    for (String name : withdrawn) {
      new ProjectionFolder(warehouse, name).delete(cancellation);
      warehouse.catalog().projections().forget(name);
    }
  }

  public void delete(Cancellation cancellation) {
    List<String> files = new ArrayList<>();
    storage.storeOf(location()).list(location() + "/", true, file -> files.add(file.location()));
    Parallel.forEach(files, cancellation, storage::remove);
    storage.removeIfEmpty(location());
  }

  /** Deletes the folders that another metadata database has left. */
  public static void reclaimUnknown(Warehouse warehouse, Cancellation cancellation) {
    String parent = parentIn(warehouse.storage()) + "/";
    for (String folder : warehouse.storage().storeOf(parent).children(parent).folders()) {
      String name = folder.substring(parent.length(), folder.length() - 1);
      if (warehouse.storage().isOwnUuid(name) && !warehouse.catalog().projections().knows(name)) {
        new ProjectionFolder(warehouse, name).delete(cancellation);
      }
    }
  }
}
