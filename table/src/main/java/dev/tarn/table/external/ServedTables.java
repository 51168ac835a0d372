package dev.tarn.table.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.MetadataEdits;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;

/** Committed versions of tables, under the marks of all branches and the operator's rule on gc. */
final class ServedTables {
  // The parsed form takes about four times the JSON.
  private static final long CACHED_JSON_BYTES = Runtime.getRuntime().maxMemory() / 40;

  private final Warehouse warehouse;
  private final PropertyRules properties;
  private final Cache<String, ServedTable> versions =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHED_JSON_BYTES)
          .<String, ServedTable>weigher((location, table) -> table.json().length)
          .build();

  ServedTables(Warehouse warehouse, PropertyRules properties) {
    this.warehouse = warehouse;
    this.properties = properties;
  }

  ServedTable committed(Entry entry) {
    return stored(entry.version());
  }

  ServedTable stored(String location) {
    return cached(
        location,
        () -> new ServedTable(warehouse.metadata(location), warehouse.documents().json(location)));
  }

  /**
   * A client that refreshes a table ignores metadata whose location it knows, and some read that
   * file. So metadata that differs from the committed file gets a file of its own, without a
   * commit.
   *
   * @param file the entry's metadata file, or the one that was materialized from it
   */
  ServedTable serve(Entry entry, String file) {
    ServedTable committed = stored(file);
    // An engine writes where the metadata says, which in a copy of a lake would be the original.
    boolean moved = warehouse.storage().isStale(committed.metadata().location());
    TableMetadata metadata =
        moved
            ? MetadataEdits.movedTo(
                committed.metadata(), warehouse.storage().resolve(committed.metadata().location()))
            : committed.metadata();
    Marks marks = MetadataEdits.raised(metadata, warehouse.catalog().marks(entry.id()));
    Map<String, String> forced = properties.forced(metadata.properties());
    if (!moved && forced.isEmpty() && marks.equals(MetadataEdits.marksOf(metadata))) {
      return committed;
    }
    String location =
        MetadataEdits.fileFor(
            metadata,
            UUID.nameUUIDFromBytes(
                List.of(
                        file,
                        marks.lastColumnId(),
                        marks.lastPartitionId(),
                        marks.nextRowId(),
                        forced)
                    .toString()
                    .getBytes(UTF_8)));
    return cached(
        location,
        () -> {
          ServedTable served =
              ServedTable.of(
                  MetadataEdits.withProperties(MetadataEdits.raise(metadata, marks), forced),
                  location);
          warehouse.storage().writeOnce(location, served.json());
          warehouse.newFiles().derive(entry, location, location, Map.of(), List.of());
          return served;
        });
  }

  void replace(Optional<Entry> before, ServedTable table) {
    before.map(Entry::version).ifPresent(versions::invalidate);
    versions.put(table.location(), table);
  }

  // Loads outside the cache's lock, which slow storage would hold for other tables too.
  private ServedTable cached(String location, Supplier<ServedTable> load) {
    ServedTable table = versions.getIfPresent(location);
    if (table == null) {
      table = load.get();
      versions.put(location, table);
    }
    return table;
  }
}
