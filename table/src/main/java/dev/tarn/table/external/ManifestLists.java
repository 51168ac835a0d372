package dev.tarn.table.external;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/** The parsed manifest lists of recent commits, each of which is the next commit's parent. */
final class ManifestLists {
  private static final int MANIFESTS = 50_000;

  private final Cache<String, List<ManifestFile>> committed =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MANIFESTS)
          .<String, List<ManifestFile>>weigher((location, list) -> 1 + list.size())
          .build();

  boolean isCommitted(Snapshot snapshot, ForeignFiles files) {
    return committed.getIfPresent(locationOf(snapshot)) != null
        || files.hasCopy(locationOf(snapshot));
  }

  List<ManifestFile> read(Snapshot snapshot, ForeignFiles files) {
    List<ManifestFile> known = committed.getIfPresent(locationOf(snapshot));
    return known != null
        ? known
        : ManifestDecoder.list(locationOf(snapshot), files.read(locationOf(snapshot)));
  }

  void replace(Optional<Snapshot> parent, Snapshot snapshot, List<ManifestFile> list) {
    parent.map(ManifestLists::locationOf).ifPresent(committed::invalidate);
    committed.put(locationOf(snapshot), list);
  }

  static String locationOf(Snapshot snapshot) {
    String location = snapshot.manifestListLocation();
    if (location == null) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "snapshot %d has no manifest list", snapshot.snapshotId());
    }
    return location;
  }
}
