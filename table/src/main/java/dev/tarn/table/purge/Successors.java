package dev.tarn.table.purge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.FileName;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.write.DeleteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes the files that take the places of those which hold purged rows, their positions or their
 * keys.
 */
final class Successors {
  private final Warehouse warehouse;
  private final Holdings holdings;
  private final Excision excision;
  private final StoredRows rows;
  private final Map<String, List<? extends ContentFile<?>>> byKey = new HashMap<>();
  private final Set<String> judgedDeletes = new HashSet<>();

  Successors(Holdings holdings, Excision excision, StoredRows rows) {
    this.warehouse = rows.warehouse();
    this.holdings = holdings;
    this.excision = excision;
    this.rows = rows;
  }

  /** What stands for a file from now on, if not the file itself. It may be none, or several. */
  Optional<List<? extends ContentFile<?>>> of(String key) {
    return Optional.ofNullable(byKey.get(key));
  }

  /** Whether any version has the file. */
  boolean isHeld(String key) {
    return holdings.data().containsKey(key) || holdings.deletes().containsKey(key);
  }

  boolean replaceData() {
    return holdings.data().keySet().stream().anyMatch(excision::touches);
  }

  /** The files of the new history. */
  Stream<String> locations() {
    return Stream.concat(
            holdings.data().entrySet().stream(), holdings.deletes().entrySet().stream())
        .flatMap(
            held ->
                of(held.getKey()).orElse(List.of((ContentFile<?>) held.getValue().file())).stream())
        .map(ContentFile::location);
  }

  void excise(String location, RoaringBitmap gone) {
    Holdings.Held<DataFile> held = requireNonNull(holdings.data().get(location));
    Optional<DataFile> rest =
        gone.getLongCardinality() == held.file().recordCount()
            ? Optional.empty()
            : Optional.of(rows.without(held, fieldsOf(held), gone));
    byKey.put(location, rest.stream().toList());
    excision.add(location, gone, rest.map(DataFile::location));
  }

  private List<NestedField> fieldsOf(Holdings.Held<DataFile> held) {
    return FileName.schemaOf(held.file().location(), held.version())
        .map(Schema::columns)
        .orElseGet(
            () -> {
              // An equality delete goes on applying after its column is dropped.
              Set<Types.StructType> schemas = new LinkedHashSet<>(held.shapes().schemas());
              equalityDeletes()
                  .forEach(delete -> schemas.add(Types.StructType.of(keyColumns(delete))));
              return new Shapes(schemas).union();
            });
  }

  private Stream<Holdings.Held<DeleteFile>> equalityDeletes() {
    return holdings.deletes().values().stream()
        .filter(held -> held.file().content() == FileContent.EQUALITY_DELETES);
  }

  private static List<NestedField> keyColumns(Holdings.Held<DeleteFile> delete) {
    Set<Types.StructType> schemas = new LinkedHashSet<>(delete.shapes().schemas());
    delete.version().schemas().forEach(schema -> schemas.add(schema.asStruct()));
    List<Integer> ids = delete.file().equalityFieldIds();
    return new Shapes(schemas)
        .union().stream()
            .filter(
                field ->
                    !Collections.disjoint(
                        TypeUtil.indexById(Types.StructType.of(field)).keySet(), ids))
            .toList();
  }

  /** Follows the data files with the delete files that have not been looked at. */
  void followWithDeletes() {
    List<Map.Entry<String, Holdings.Held<DeleteFile>>> fresh =
        holdings.deletes().entrySet().stream()
            .filter(each -> judgedDeletes.add(each.getKey()))
            .toList();
    Map<String, List<Map.Entry<String, Holdings.Held<DeleteFile>>>> byLocation =
        fresh.stream()
            .filter(each -> each.getValue().file().content() == FileContent.POSITION_DELETES)
            .collect(groupingBy(each -> each.getValue().file().location()));
    for (List<Map.Entry<String, Holdings.Held<DeleteFile>>> together : byLocation.values()) {
      // A file of vectors names all their data files, and so goes as a whole.
      if (together.stream()
          .flatMap(each -> targetsOf(each.getValue().file()))
          .anyMatch(target -> excision.touches(target) || !isHeld(target))) {
        together.forEach(each -> byKey.put(each.getKey(), shifted(each.getValue())));
      }
    }
    fresh.stream()
        .filter(each -> each.getValue().file().content() == FileContent.EQUALITY_DELETES)
        .collect(groupingBy(each -> keyColumns(each.getValue())))
        .forEach(this::keepNeededKeys);
  }

  private Stream<String> targetsOf(DeleteFile delete) {
    String only = ContentFileUtil.referencedDataFileLocation(delete);
    return only != null
        ? Stream.of(only)
        : warehouse.deletedRows().read(delete, rows.session().cancellation()).keySet().stream();
  }

  private List<DeleteFile> shifted(Holdings.Held<DeleteFile> held) {
    List<DeleteWriter.Deletion> deletions = new ArrayList<>();
    TableMetadata version = MetadataEdits.withPartitionSources(held.version());
    Map<String, RoaringBitmap> positions =
        RowSets.within(
            warehouse.deletedRows().read(held.file(), rows.session().cancellation()), this::isHeld);
    // Only the name of the target counts, since the entry keeps its partition.
    excision
        .shifted(positions)
        .forEach(
            (target, left) ->
                deletions.add(
                    new DeleteWriter.Deletion(standIn(version, held.file(), target), left)));
    return warehouse
        .deleteWriter()
        .write(version, deletions, ContentFileUtil.isDV(held.file()), rows.created());
  }

  private static DataFile standIn(TableMetadata version, DeleteFile delete, String location) {
    return DataFiles.builder(version.spec(delete.specId()))
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withPartition(delete.partition())
        .withFileSizeInBytes(delete.fileSizeInBytes())
        .withRecordCount(delete.recordCount())
        .build();
  }

  /** A key that no remaining row has deletes nothing, and may be a purged one. */
  private void keepNeededKeys(
      List<NestedField> columns, List<Map.Entry<String, Holdings.Held<DeleteFile>>> deletes) {
    DuckSession session = rows.session();
    String keys =
        columns.stream().map(field -> Quoting.identifier(field.name())).collect(joining(", "));
    String remaining = "__tarn_remaining";
    session.execute(
        columnsOf(columns)
            .collect(joining(", ", "CREATE OR REPLACE TEMP TABLE " + remaining + " (", ")")));
    for (List<Holdings.Held<DataFile>> batch : Search.batches(holdings.data().values())) {
      TableMetadata reading =
          MetadataEdits.readingAs(
              MetadataEdits.withPartitionSources(batch.get(0).version()), columns);
      Sources files = Sources.of(batch.stream().map(held -> LiveFile.of(held.file())).toList());
      try (Scan scan =
          StoredRows.scan(
              warehouse,
              reading,
              files,
              RowLineage.NONE,
              file -> excision.of(file.location()),
              session.cancellation())) {
        session.execute(
            "INSERT INTO " + remaining + " SELECT DISTINCT " + keys + " FROM (" + scan.sql() + ")");
      }
    }
    for (Map.Entry<String, Holdings.Held<DeleteFile>> each : deletes) {
      DeleteFile delete = each.getValue().file();
      TableMetadata version = MetadataEdits.withPartitionSources(each.getValue().version());
      TableMetadata reading = MetadataEdits.readingAs(version, columns);
      Function<String, Function<Integer, String>> value =
          alias ->
              id ->
                  Fields.sql(
                      reading.schema(),
                      id,
                      top ->
                          alias + "." + Quoting.identifier(reading.schema().findField(top).name()));
      String same =
          delete.equalityFieldIds().stream()
              .map(
                  id ->
                      value.apply("d").apply(id)
                          + " IS NOT DISTINCT FROM "
                          + value.apply("r").apply(id))
              .collect(joining(" AND "));
      Sources file = Sources.of(List.of(LiveFile.of(standIn(version, delete, delete.location()))));
      try (Scan scan =
          StoredRows.scan(warehouse, reading, file, RowLineage.NONE, session.cancellation())) {
        String needed =
            "SELECT d.* FROM (" + scan.sql() + ") d SEMI JOIN " + remaining + " r ON " + same;
        byKey.put(
            each.getKey(),
            rows.write(reading, RowLineage.NONE, Optional.empty(), needed).stream().toList());
      }
    }
    session.execute("DROP TABLE " + remaining);
  }

  private static Stream<String> columnsOf(List<NestedField> fields) {
    return StoredRows.columnsOf(fields).stream()
        .map(column -> Quoting.identifier(column.name()) + " " + DuckTypes.sql(column.type()));
  }
}
