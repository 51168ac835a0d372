package dev.tarn.table.upkeep;

import static java.util.Objects.requireNonNull;

import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.MetadataEdits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.PartitionMap;

/** A table version's data files, as the compaction policy sees them. It reads only manifests. */
final class Survey {
  /**
   * A partition is settled after this long without a change, or after so many commits to others.
   */
  static final Duration SETTLING_TIME = Duration.ofHours(6);

  private static final int SETTLING_COMMITS = 100;

  private final List<LiveFile> files;
  private final TableMetadata metadata;

  /** For each delete file, how many rows the data files have that it may apply to. */
  private final IdentityHashMap<DeleteFile, Long> reach = new IdentityHashMap<>();

  Survey(TableMetadata metadata, List<LiveFile> files) {
    this.metadata = MetadataEdits.withPartitionSources(metadata);
    this.files = files;
    files.forEach(
        file ->
            deletes(file)
                .forEach(delete -> reach.merge(delete, file.data().recordCount(), Long::sum)));
  }

  /** The share of each file's rows that is deleted, by location. */
  Map<String, Double> deletedShares() {
    Map<String, Double> shares = new HashMap<>();
    files.forEach(file -> shares.put(file.location(), deletedShare(file)));
    return shares;
  }

  /**
   * The files that Tarn can read, oldest first.
   *
   * @param inherited the {@link #deletedShares} of the table where its branch forked
   */
  List<Candidate> candidates(Map<String, Double> inherited, Instant now) {
    PartitionMap<Integer> partitions = PartitionMap.create(metadata.specsById());
    long settled = lastSettledSequence(now);
    List<Candidate> candidates = new ArrayList<>();
    for (LiveFile file : files) {
      DataFile data = file.data();
      if (isReadable(file)) {
        int unused = partitions.size();
        candidates.add(
            new Candidate(
                file.location(),
                partitions.computeIfAbsent(data.specId(), data.partition(), () -> unused),
                data.fileSizeInBytes(),
                Math.max(0, deletedShare(file) - inherited.getOrDefault(file.location(), 0.0)),
                file.positionDeletes().size() + file.equalityDeletes().size(),
                inherited.containsKey(file.location()),
                Stream.concat(Stream.of(data), deletes(file))
                    .allMatch(each -> each.dataSequenceNumber() <= settled)));
      }
    }
    return candidates;
  }

  private static boolean isReadable(LiveFile file) {
    return file.data().format() == FileFormat.PARQUET
        && deletes(file)
            .allMatch(
                delete ->
                    delete.format() == FileFormat.PARQUET || delete.format() == FileFormat.PUFFIN);
  }

  /** A delete file that may apply to several data files is taken to hit all their rows alike. */
  private double deletedShare(LiveFile file) {
    return Math.min(
        1,
        deletes(file)
            .mapToDouble(
                delete ->
                    (double) delete.recordCount() / Math.max(1, requireNonNull(reach.get(delete))))
            .sum());
  }

  private long lastSettledSequence(Instant now) {
    long before = now.minus(SETTLING_TIME).toEpochMilli();
    return metadata.snapshots().stream()
        .filter(snapshot -> snapshot.timestampMillis() <= before)
        .mapToLong(Snapshot::sequenceNumber)
        .reduce(metadata.lastSequenceNumber() - SETTLING_COMMITS, Math::max);
  }

  private static Stream<DeleteFile> deletes(LiveFile file) {
    return Stream.concat(file.positionDeletes().stream(), file.equalityDeletes().stream());
  }
}
