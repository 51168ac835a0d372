package dev.tarn.table.purge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Pruner;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.tail.RowSets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows that a selector chooses, in files and in pieces of tails. */
final class Search {
  /** They must fit into the cache together. */
  private static final long BATCH_BYTES = 256L << 20;

  private static final int BATCH_FILES = 500;

  private final Warehouse warehouse;
  private final DuckSession session;
  private final Selector selector;
  private long unjudged;

  Search(Warehouse warehouse, DuckSession session, Selector selector) {
    this.warehouse = warehouse;
    this.session = session;
    this.selector = selector;
  }

  /** How many rows have stayed because they have no value for a column that the selector reads. */
  long unjudged() {
    return unjudged;
  }

  /** Files that can be read in one scan. */
  static List<List<Holdings.Held<DataFile>>> batches(Collection<Holdings.Held<DataFile>> files) {
    List<List<Holdings.Held<DataFile>>> batches = new ArrayList<>();
    Map<List<Object>, List<Holdings.Held<DataFile>>> alike =
        files.stream()
            .collect(
                groupingBy(
                    held ->
                        List.of(held.shapes(), held.version().specs(), held.version().properties()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    for (List<Holdings.Held<DataFile>> group : alike.values()) {
      long bytes = BATCH_BYTES;
      for (Holdings.Held<DataFile> held : group) {
        if (bytes >= BATCH_BYTES || batches.get(batches.size() - 1).size() == BATCH_FILES) {
          batches.add(new ArrayList<>());
          bytes = 0;
        }
        batches.get(batches.size() - 1).add(held);
        bytes += held.file().fileSizeInBytes();
      }
    }
    return batches;
  }

  Map<String, RoaringBitmap> inFiles(Collection<Holdings.Held<DataFile>> files) {
    Map<String, RoaringBitmap> found = new HashMap<>();
    for (List<Holdings.Held<DataFile>> batch :
        batches(
            files.stream()
                .filter(held -> !selector.spares(held.first().branch(), held.first().first()))
                .toList())) {
      found.putAll(
          in(
              batch.get(0).version(),
              batch.get(0).shapes(),
              Sources.of(batch.stream().map(held -> LiveFile.of(held.file())).toList())));
    }
    return found;
  }

  Map<String, RoaringBitmap> in(TableMetadata version, Shapes shapes, Sources sources) {
    List<TableColumn> wanted = selector.columns();
    List<NestedField> fields =
        wanted.stream()
            .flatMap(
                column ->
                    shapes
                        .fieldFor(column, selector.version().orElseThrow().metadata().schema())
                        .stream())
            .toList();
    if (fields.isEmpty()
        || fields.size() < wanted.size()
        || fields.stream().map(NestedField::fieldId).distinct().count() < fields.size()) {
      Map<String, RoaringBitmap> all = RowSets.of(sources.tail());
      sources
          .files()
          .forEach(
              file ->
                  all.put(
                      file.location(), RoaringBitmap.bitmapOfRange(0, file.data().recordCount())));
      unjudged += selector.takesTheUnjudged() ? 0 : RowSets.count(all);
      return selector.takesTheUnjudged() ? all : Map.of();
    }
    TableMetadata reading =
        MetadataEdits.readingAs(MetadataEdits.withPartitionSources(version), fields);
    List<TableColumn> stored = StoredRows.columnsOf(fields);
    List<String> retyped = castsHolding(stored);
    // Bounds and partitions tell of the stored values, and not of what a cast makes of them.
    List<LiveFile> files =
        retyped.isEmpty()
            ? Pruner.prune(reading, sources.files(), stored, selector.filter())
            : sources.files();
    if (files.isEmpty() && sources.tail().isEmpty()) {
      return Map.of();
    }
    try (Scan scan =
        StoredRows.scan(
            warehouse,
            reading,
            new Sources(files, sources.tail()),
            RowLineage.IDS,
            session.cancellation())) {
      String from = " FROM (" + scan.sql() + ")";
      if (!retyped.isEmpty() && !selector.takesTheUnjudged()) {
        // A cast that fails or rounds would make somebody else's value look like the chosen one.
        String holds = String.join(" AND ", retyped);
        unjudged +=
            RowSets.count(
                scan.locate(session, "SELECT " + Scan.ROW + from + " WHERE NOT (" + holds + ")")
                    .byFile());
        from += " WHERE " + holds;
      }
      String rows =
          Stream.concat(
                  wanted.stream()
                      .map(
                          column ->
                              "TRY_CAST(%1$s AS %2$s) AS %1$s"
                                  .formatted(
                                      Quoting.identifier(column.name()),
                                      DuckTypes.sql(column.type()))),
                  Stream.of(Scan.ROW))
              .collect(joining(", ", "SELECT ", from));
      return scan.locate(session, selector.chosen(rows)).byFile();
    }
  }

  /**
   * For each column that is stored in another type, a test that the present one holds its value.
   */
  private List<String> castsHolding(List<TableColumn> stored) {
    List<String> tests = new ArrayList<>();
    for (int i = 0; i < stored.size(); i++) {
      String then = DuckTypes.sql(stored.get(i).type());
      String now = DuckTypes.sql(selector.columns().get(i).type());
      if (!then.equals(now)) {
        tests.add(
            "TRY_CAST(TRY_CAST(%1$s AS %2$s) AS %3$s) IS NOT DISTINCT FROM %1$s"
                .formatted(Quoting.identifier(stored.get(i).name()), now, then));
      }
    }
    return tests;
  }
}
