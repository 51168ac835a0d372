package dev.tarn.table.purge;

import dev.tarn.table.storage.Documents;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Writes a table's manifests and their lists anew, for the successors of its files. The field ids
 * are the table spec's.
 */
final class NewManifests {
  private static final int STATUS = 0;
  private static final int SNAPSHOT = 1;
  private static final int FILE = 2;
  private static final int ADDED = 1;
  private static final int DELETED = 2;

  /** By status: existing, added and deleted. */
  private static final List<NestedField> FILE_COUNTS =
      List.of(
          ManifestFile.EXISTING_FILES_COUNT,
          ManifestFile.ADDED_FILES_COUNT,
          ManifestFile.DELETED_FILES_COUNT);

  private static final List<NestedField> ROW_COUNTS =
      List.of(
          ManifestFile.EXISTING_ROWS_COUNT,
          ManifestFile.ADDED_ROWS_COUNT,
          ManifestFile.DELETED_ROWS_COUNT);

  private final Documents documents;
  private final Successors successors;
  private final LongUnaryOperator snapshotIds;
  private final BiFunction<String, byte[], String> store;
  private final Map<List<Object>, Manifest> manifests = new HashMap<>();
  private final Map<String, Listing> lists = new HashMap<>();

  /** A manifest list, and what its snapshot's summary says of it. */
  record Listing(String location, Map<String, Long> summary) {}

  private record Tally(int status, FileContent content, long files, long rows, long bytes) {}

  private record Manifest(String location, long length, List<Tally> tallies, boolean lostEntries) {}

  /**
   * {@code store} takes the location of the old document and the new content, and gives the new
   * location.
   */
  NewManifests(
      Documents documents,
      Successors successors,
      LongUnaryOperator snapshotIds,
      BiFunction<String, byte[], String> store) {
    this.documents = documents;
    this.successors = successors;
    this.snapshotIds = snapshotIds;
    this.store = store;
  }

  Listing list(String location) {
    Listing known = lists.get(location);
    if (known == null) {
      known = rewriteList(location);
      lists.put(location, known);
    }
    return known;
  }

  private Listing rewriteList(String location) {
    AvroRows old = AvroRows.read(documents.readPastCache(location), UnaryOperator.identity());
    Map<String, String> header = new HashMap<>(old.header());
    for (String key : List.of("snapshot-id", "parent-snapshot-id")) {
      header.computeIfPresent(
          key,
          (unused, id) ->
              id.equals("null") ? id : Long.toString(snapshotIds.applyAsLong(Long.parseLong(id))));
    }
    List<GenericRecord> rows = new ArrayList<>();
    Map<String, Long> summary = new TreeMap<>();
    Summaries.TOTALS.forEach(total -> summary.put(total, 0L));
    for (GenericRecord row : old.rows()) {
      String path = AvroRows.get(row, ManifestFile.PATH.fieldId()).orElseThrow().toString();
      Optional<Long> firstRowId = AvroRows.number(row, ManifestFile.FIRST_ROW_ID.fieldId());
      Manifest manifest =
          manifests.computeIfAbsent(List.of(path, firstRowId), unused -> rewrite(path, firstRowId));
      if (!manifest.tallies().isEmpty()) {
        rows.add(describe(row, manifest));
        boolean own =
            AvroRows.get(row, ManifestFile.SNAPSHOT_ID.fieldId())
                .map(Object::toString)
                .equals(Optional.ofNullable(header.get("snapshot-id")));
        manifest.tallies().stream()
            .filter(tally -> tally.status() != DELETED)
            .forEach(
                tally ->
                    Summaries.add(
                        summary,
                        tally.content(),
                        own && tally.status() == ADDED,
                        tally.files(),
                        tally.rows(),
                        tally.bytes()));
      }
    }
    return new Listing(
        store.apply(location, new AvroRows(old.schema(), header, rows).bytes()), summary);
  }

  private GenericRecord describe(GenericRecord row, Manifest manifest) {
    AvroRows.set(row, ManifestFile.PATH.fieldId(), manifest.location());
    AvroRows.set(row, ManifestFile.LENGTH.fieldId(), manifest.length());
    renumber(row, ManifestFile.SNAPSHOT_ID.fieldId());
    for (int status = 0; status <= DELETED; status++) {
      int wanted = status;
      List<Tally> some =
          manifest.tallies().stream().filter(tally -> tally.status() == wanted).toList();
      AvroRows.set(
          row,
          FILE_COUNTS.get(status).fieldId(),
          (int) some.stream().mapToLong(Tally::files).sum());
      AvroRows.set(
          row, ROW_COUNTS.get(status).fieldId(), some.stream().mapToLong(Tally::rows).sum());
    }
    if (manifest.lostEntries()) {
      // The bounds may be those of a partition that has gone.
      AvroRows.set(row, ManifestFile.PARTITION_SUMMARIES.fieldId(), null);
    }
    return row;
  }

  private void renumber(GenericRecord row, int field) {
    AvroRows.number(row, field)
        .ifPresent(id -> AvroRows.set(row, field, snapshotIds.applyAsLong(id)));
  }

  private Manifest rewrite(String path, Optional<Long> firstRowId) {
    AvroRows old =
        AvroRows.read(
            documents.readPastCache(path),
            schema ->
                firstRowId.isEmpty()
                    ? schema
                    : AvroRows.changing(
                        schema, FILE, file -> AvroRows.with(file, DataFile.FIRST_ROW_ID)));
    List<GenericRecord> rows = new ArrayList<>();
    long nextRowId = firstRowId.orElse(0L);
    boolean lost = false;
    for (GenericRecord entry : old.rows()) {
      GenericRecord file = fileOf(entry);
      boolean live = statusOf(entry) != DELETED;
      // An inherited id counts the rows of the files before, which are about to be fewer.
      if (firstRowId.isPresent()
          && live
          && AvroRows.get(file, DataFile.FIRST_ROW_ID.fieldId()).isEmpty()) {
        AvroRows.set(file, DataFile.FIRST_ROW_ID.fieldId(), nextRowId);
        nextRowId += rowsOf(file);
      }
      renumber(entry, SNAPSHOT);
      List<GenericRecord> entries = successorsOf(entry);
      lost |= entries.isEmpty();
      rows.addAll(entries);
    }
    byte[] content = new AvroRows(old.schema(), old.header(), rows).bytes();
    return new Manifest(
        rows.isEmpty() ? "" : store.apply(path, content), content.length, tallies(rows), lost);
  }

  /** The entry of a file that no version has any more goes too, since it has bounds. */
  private List<GenericRecord> successorsOf(GenericRecord entry) {
    GenericRecord old = fileOf(entry);
    String key =
        Holdings.keyOf(
            AvroRows.get(old, DataFile.FILE_PATH.fieldId()).orElseThrow().toString(),
            AvroRows.number(old, DataFile.CONTENT_OFFSET.fieldId()).orElse(null));
    if (!successors.isHeld(key)) {
      return List.of();
    }
    return successors
        .of(key)
        .map(files -> files.stream().map(file -> standingFor(entry, file)).toList())
        .orElse(List.of(entry));
  }

  private static GenericRecord standingFor(GenericRecord old, ContentFile<?> successor) {
    GenericRecord entry = AvroRows.copy(old);
    GenericRecord file = fileOf(entry);
    AvroRows.set(file, DataFile.FILE_PATH.fieldId(), successor.location());
    AvroRows.set(file, DataFile.FILE_FORMAT.fieldId(), successor.format().name());
    AvroRows.set(file, DataFile.RECORD_COUNT.fieldId(), successor.recordCount());
    AvroRows.set(file, DataFile.FILE_SIZE.fieldId(), successor.fileSizeInBytes());
    AvroRows.set(file, DataFile.SPLIT_OFFSETS.fieldId(), successor.splitOffsets());
    AvroRows.set(file, DataFile.KEY_METADATA.fieldId(), null);
    AvroRows.setMap(file, DataFile.COLUMN_SIZES.fieldId(), successor.columnSizes());
    AvroRows.setMap(file, DataFile.VALUE_COUNTS.fieldId(), successor.valueCounts());
    AvroRows.setMap(file, DataFile.NULL_VALUE_COUNTS.fieldId(), successor.nullValueCounts());
    AvroRows.setMap(file, DataFile.NAN_VALUE_COUNTS.fieldId(), successor.nanValueCounts());
    AvroRows.setMap(file, DataFile.LOWER_BOUNDS.fieldId(), successor.lowerBounds());
    AvroRows.setMap(file, DataFile.UPPER_BOUNDS.fieldId(), successor.upperBounds());
    if (successor instanceof DeleteFile delete) {
      AvroRows.set(file, DataFile.REFERENCED_DATA_FILE.fieldId(), delete.referencedDataFile());
      AvroRows.set(file, DataFile.CONTENT_OFFSET.fieldId(), delete.contentOffset());
      AvroRows.set(file, DataFile.CONTENT_SIZE.fieldId(), delete.contentSizeInBytes());
    }
    return entry;
  }

  private static List<Tally> tallies(List<GenericRecord> entries) {
    Map<List<Object>, Tally> sums = new HashMap<>();
    for (GenericRecord entry : entries) {
      GenericRecord file = fileOf(entry);
      long id = AvroRows.number(file, DataFile.CONTENT.fieldId()).orElse(0L);
      FileContent content =
          Stream.of(FileContent.values()).filter(kind -> kind.id() == id).findAny().orElseThrow();
      long bytes =
          AvroRows.number(file, DataFile.CONTENT_SIZE.fieldId())
              .or(() -> AvroRows.number(file, DataFile.FILE_SIZE.fieldId()))
              .orElseThrow();
      sums.merge(
          List.of(statusOf(entry), content),
          new Tally(statusOf(entry), content, 1, rowsOf(file), bytes),
          (sum, one) ->
              new Tally(
                  sum.status(),
                  content,
                  sum.files() + 1,
                  sum.rows() + one.rows(),
                  sum.bytes() + bytes));
    }
    return List.copyOf(sums.values());
  }

  private static int statusOf(GenericRecord entry) {
    return AvroRows.number(entry, STATUS).orElseThrow().intValue();
  }

  private static GenericRecord fileOf(GenericRecord entry) {
    return (GenericRecord) AvroRows.get(entry, FILE).orElseThrow();
  }

  private static long rowsOf(GenericRecord file) {
    return AvroRows.number(file, DataFile.RECORD_COUNT.fieldId()).orElseThrow();
  }
}
