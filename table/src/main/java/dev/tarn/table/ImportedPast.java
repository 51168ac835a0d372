package dev.tarn.table;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.TailRef;
import dev.tarn.table.schema.HostedDefinition;
import dev.tarn.table.schema.Imported;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * The snapshots that a table had before it was imported, which no commit of the lake stands for. An
 * entry names one as its metadata file, a character that no location has, and the snapshot's id.
 */
public record ImportedPast(Entry table, TableMetadata metadata, Instant importedAt) {
  private static final char SEPARATOR = '\0';

  public static Optional<ImportedPast> of(Table table) {
    return Imported.in(table.metadata())
        .map(imported -> new ImportedPast(table.entry(), table.metadata(), imported.at()));
  }

  public Optional<Entry> withId(String id) {
    return metadata.snapshots().stream()
        .filter(snapshot -> Long.toString(snapshot.snapshotId()).equals(id))
        .findAny()
        .flatMap(this::entryOf);
  }

  public Optional<Entry> asOf(Instant time) {
    return metadata.snapshotLog().stream()
        .filter(
            entry ->
                time.isBefore(importedAt)
                    && !Instant.ofEpochMilli(entry.timestampMillis()).isAfter(time))
        .reduce((earlier, later) -> later)
        .map(entry -> metadata.snapshot(entry.snapshotId()))
        .flatMap(this::entryOf);
  }

  /** A later snapshot lacks the rows of its tail, and is read by its commit. */
  private Optional<Entry> entryOf(Snapshot snapshot) {
    return Optional.of(
            table
                .withVersion(table.version() + SEPARATOR + snapshot.snapshotId())
                .withTail(TailRef.NONE))
        .filter(unused -> snapshot.timestampMillis() < importedAt.toEpochMilli());
  }

  /** Absent for a version that is a plain location. */
  static Optional<TableMetadata> metadata(String version, Function<String, TableMetadata> files) {
    int separator = version.indexOf(SEPARATOR);
    if (separator < 0) {
      return Optional.empty();
    }
    TableMetadata whole = files.apply(version.substring(0, separator));
    Snapshot snapshot = whole.snapshot(Long.parseLong(version.substring(separator + 1)));
    return Optional.of(
        HostedDefinition.at(
            whole,
            snapshot,
            snapshot.schemaId() == null
                ? whole.schema()
                : whole.schemasById().getOrDefault(snapshot.schemaId(), whole.schema())));
  }
}
