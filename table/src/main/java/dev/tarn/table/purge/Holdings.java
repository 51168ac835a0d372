package dev.tarn.table.purge;

import dev.tarn.catalog.purge.TableHistory;
import dev.tarn.table.Warehouse;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Every file that the versions of a table name, and what is known of it. It grows as it is shown
 * more of them.
 */
final class Holdings {
  private final Warehouse warehouse;
  private final Map<String, Held<DataFile>> data = new LinkedHashMap<>();
  private final Map<String, Held<DeleteFile>> deletes = new LinkedHashMap<>();

  private final Set<List<Object>> read = new HashSet<>();

  /**
   * A file, with a version that has it.
   *
   * @param first the stretch in which it appears
   */
  record Held<F>(F file, TableMetadata version, TableHistory.Stretch first, Shapes shapes) {}

  Holdings(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /** Deletion vectors share their files. */
  static String keyOf(String location, @Nullable Long offset) {
    return offset == null ? location : location + "@" + offset;
  }

  void add(TableHistory.Stretch stretch, TableMetadata version) {
    for (Snapshot snapshot : version.snapshots()) {
      Schema own =
          snapshot.schemaId() == null ? null : version.schemasById().get(snapshot.schemaId());
      if (own != null) {
        add(stretch, version, snapshot, own.asStruct());
      }
      if (own == null || snapshot.equals(version.currentSnapshot())) {
        add(stretch, version, snapshot, version.schema().asStruct());
      }
    }
  }

  private void add(
      TableHistory.Stretch stretch,
      TableMetadata version,
      Snapshot snapshot,
      Types.StructType schema) {
    if (!read.add(List.of(snapshot.manifestListLocation(), schema))) {
      return;
    }
    for (ManifestFile manifest : snapshot.allManifests(warehouse.documents().batch())) {
      if (!read.add(List.of(manifest.path(), schema, String.valueOf(manifest.firstRowId())))) {
        continue;
      }
      if (manifest.content() == ManifestContent.DATA) {
        for (DataFile file : warehouse.manifests().dataFiles(version, List.of(manifest))) {
          Held<DataFile> known = data.getOrDefault(file.location(), held(file, version, stretch));
          // A merge gives a file's rows new ids, and an upgrade their first.
          data.put(
              file.location(),
              file.firstRowId() == null
                  ? known
                  : new Held<>(file, version, known.first(), known.shapes()));
          known.shapes().schemas().add(schema);
        }
      } else {
        for (DeleteFile file : warehouse.manifests().deleteFiles(version, List.of(manifest))) {
          deletes
              .computeIfAbsent(
                  keyOf(file.location(), file.contentOffset()),
                  unused -> held(file, version, stretch))
              .shapes()
              .schemas()
              .add(schema);
        }
      }
    }
  }

  private static <F> Held<F> held(F file, TableMetadata version, TableHistory.Stretch stretch) {
    return new Held<>(file, version, stretch, new Shapes(new LinkedHashSet<>()));
  }

  Map<String, Held<DataFile>> data() {
    return data;
  }

  Map<String, Held<DeleteFile>> deletes() {
    return deletes;
  }
}
