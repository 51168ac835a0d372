package dev.tarn.table.upkeep;

import static java.util.stream.Collectors.toSet;

import dev.tarn.table.schema.Imported;
import dev.tarn.table.schema.TableOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;

/**
 * Which of a table's Iceberg snapshots other engines no longer get. As long as a snapshot is
 * served, clean-up must keep its files. The current one, and any that an Iceberg ref names, always
 * stay.
 */
public final class SnapshotTrim {
  private SnapshotTrim() {}

  /** A snapshot that could go, and the time at which a later one took its place. */
  private record Past(long id, int newerOnes, Instant replacedAt) {}

  /**
   * The table without the snapshots that are beyond its count, or were replaced by {@code cutoff}.
   */
  public static TableMetadata olderThan(TableMetadata metadata, Instant cutoff) {
    long kept = TableOptions.snapshotsKept(metadata);
    List<Long> expired =
        past(metadata).stream()
            .filter(past -> past.newerOnes() >= kept || !past.replacedAt().isAfter(cutoff))
            .map(Past::id)
            .toList();
    return expired.isEmpty()
        ? metadata
        : TableMetadata.buildFrom(metadata).removeSnapshots(expired).build();
  }

  /**
   * When a trim is next worth a commit. It waits for a tenth too much, so that it takes several.
   */
  static Optional<Instant> dueAt(TableMetadata metadata, Duration retention) {
    long kept = TableOptions.snapshotsKept(metadata);
    return past(metadata).stream()
        .map(
            past ->
                past.newerOnes() >= kept + kept / 10
                    ? Instant.EPOCH
                    : past.replacedAt().plus(retention).plus(retention.dividedBy(10)))
        .min(Comparator.naturalOrder());
  }

  private static List<Past> past(TableMetadata metadata) {
    Set<Long> named =
        metadata.refs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
    // In format version 1 all sequence numbers are 0, and the list's order decides.
    List<Snapshot> oldestFirst =
        metadata.snapshots().stream()
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
            .toList();
    // The past that a table came with is retained from its import on.
    long imported = Imported.in(metadata).map(source -> source.at().toEpochMilli()).orElse(0L);
    List<Past> past = new ArrayList<>();
    for (int i = 0; i < oldestFirst.size(); i++) {
      Snapshot next = oldestFirst.get(Math.min(i + 1, oldestFirst.size() - 1));
      long id = oldestFirst.get(i).snapshotId();
      if (!named.contains(id)) {
        past.add(
            new Past(
                id,
                oldestFirst.size() - 1 - i,
                Instant.ofEpochMilli(Math.max(next.timestampMillis(), imported))));
      }
    }
    return past;
  }
}
