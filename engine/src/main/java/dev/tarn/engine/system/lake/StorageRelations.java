package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.INTEGER;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.common.SqlType;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Identifiers;
import dev.tarn.engine.system.inventory.Relation;
import dev.tarn.engine.system.inventory.StoredTable;
import dev.tarn.table.Listing.StoredFile;
import dev.tarn.table.Listing.StoredSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The tables of the session's branch that its user may read, with their files and their Iceberg
 * snapshots.
 */
public final class StorageRelations {
  private static final SqlType PROPERTIES = new SqlType.MapOf(TEXT, TEXT);

  private StorageRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(tables(), files(), snapshots());
  }

  private static <R> Declaration<StoredTable, R> ofTables(
      String name, long oid, Function<StoredTable, List<R>> rows) {
    return Declaration.nested(
            SYS, name, oid, lake -> lake.relations().tables().filter(lake::mayRead), rows)
        .key("schema_name", TEXT, Relation::schemaName)
        .key("table_name", TEXT, Relation::name);
  }

  private static Declaration<?, ?> tables() {
    return ofTables("tables", 15004, table -> List.of(table))
        .key("table_id", BIGINT, Relation::oid)
        .lazy("format_version", INTEGER, (lake, table) -> table.definition().formatVersion())
        .lazy(
            "primary_key",
            TEXT,
            (lake, table) -> table.primaryKey().map(key -> Identifiers.list(key.columnNames())))
        .lazy("partitioned_by", TEXT, (lake, table) -> table.partitioning())
        .lazy("sorted_by", TEXT, (lake, table) -> table.sorting())
        .lazy("row_count", BIGINT, (lake, table) -> table.table().rowCount())
        .lazy("data_files", BIGINT, (lake, table) -> countFiles(table, file -> !file.deletes()))
        .lazy("delete_files", BIGINT, (lake, table) -> countFiles(table, StoredFile::deletes))
        .lazy("size_bytes", BIGINT, (lake, table) -> table.size())
        .lazy("location", TEXT, (lake, table) -> table.table().location())
        .column(
            "metadata_location",
            TEXT,
            table -> Optional.of(table.entry().version()).filter(location -> !location.isEmpty()))
        .lazy("comment", TEXT, (lake, table) -> table.comment());
  }

  private static long countFiles(StoredTable table, Predicate<StoredFile> kind) {
    return table.table().listing().files().stream().filter(kind).count();
  }

  private static Declaration<?, ?> files() {
    return ofTables("files", 15005, table -> table.table().listing().files())
        .column("path", TEXT, StoredFile::location)
        .column("content", TEXT, file -> file.deletes() ? "deletes" : "data")
        .column("format", TEXT, StoredFile::format)
        .column(
            "partition",
            TEXT,
            file -> Optional.of(file.partition()).filter(path -> !path.isEmpty()))
        .column("record_count", BIGINT, StoredFile::records)
        .column("size_bytes", BIGINT, StoredFile::bytes);
  }

  private static Declaration<?, ?> snapshots() {
    return ofTables("snapshots", 15006, table -> table.table().listing().snapshots())
        .column("snapshot_id", BIGINT, StoredSnapshot::id)
        .column("parent_id", BIGINT, snapshot -> snapshot.parentId().stream().boxed().findAny())
        .column("sequence_number", BIGINT, StoredSnapshot::sequenceNumber)
        .column("committed_at", TIMESTAMPTZ, StoredSnapshot::committedAt)
        .column("operation", TEXT, snapshot -> Optional.ofNullable(snapshot.operation()))
        .column("manifest_list", TEXT, StoredSnapshot::manifestList)
        .column("summary", PROPERTIES, snapshot -> new TreeMap<>(snapshot.summary()));
  }
}
