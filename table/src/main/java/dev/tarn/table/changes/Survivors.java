package dev.tarn.table.changes;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the positions that equality deletes leave in data files, by reading their key columns. From
 * one commit to the next it applies only the deletes that are new.
 */
public final class Survivors {
  private static final long KEPT_BYTES = 32 << 20;

  /** The types whose bounds all writers order alike, and that read the same once widened. */
  private static final Set<Type.TypeID> BOUNDED =
      Set.of(
          Type.TypeID.INTEGER,
          Type.TypeID.LONG,
          Type.TypeID.DECIMAL,
          Type.TypeID.DATE,
          Type.TypeID.STRING);

  private final Warehouse warehouse;
  private final DuckSession session;
  private final Cache<String, Known> known =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(KEPT_BYTES)
          .<String, Known>weigher(
              (location, rows) ->
                  100 * (1 + rows.deletes().size()) + rows.positions().getSizeInBytes())
          .build();

  private record Known(Set<String> deletes, RoaringBitmap positions) {}

  public Survivors(Warehouse warehouse, DuckSession session) {
    this.warehouse = warehouse;
    this.session = session;
  }

  /** The file without the equality deletes that, by their statistics, name none of its rows. */
  public static LiveFile narrowed(LiveFile file, TableMetadata version) {
    return file.equalityDeletes().isEmpty()
        ? file
        : new LiveFile(
            file.data(),
            file.positionDeletes(),
            file.equalityDeletes().stream()
                .filter(
                    delete ->
                        delete.equalityFieldIds().stream()
                            .noneMatch(
                                id ->
                                    areApart(
                                        file.data(), delete, id, version.schema().findType(id))))
                .toList());
  }

  private static boolean areApart(
      DataFile data, DeleteFile delete, int field, @Nullable Type type) {
    return type != null
        && BOUNDED.contains(type.typeId())
        && (hasNoNull(data, field) || hasNoNull(delete, field))
        && (isBelow(data, delete, field, type) || isBelow(delete, data, field, type));
  }

  private static boolean hasNoNull(ContentFile<?> file, int field) {
    return file.nullValueCounts() != null && Objects.equals(file.nullValueCounts().get(field), 0L);
  }

  private static boolean isBelow(ContentFile<?> low, ContentFile<?> high, int field, Type type) {
    ByteBuffer upper = low.upperBounds() == null ? null : low.upperBounds().get(field);
    ByteBuffer lower = high.lowerBounds() == null ? null : high.lowerBounds().get(field);
    return upper != null
        && lower != null
        && Comparators.forType(type.asPrimitiveType())
                .compare(
                    Conversions.fromByteBuffer(type, upper),
                    Conversions.fromByteBuffer(type, lower))
            < 0;
  }

  /** The positions of each file, by its location. Position deletes are not applied. */
  public Map<String, RoaringBitmap> of(TableMetadata version, Collection<LiveFile> files) {
    Map<String, RoaringBitmap> left = new HashMap<>();
    List<LiveFile> unread = new ArrayList<>();
    for (LiveFile file : files) {
      Known start = knownOf(file);
      left.put(file.location(), start.positions());
      List<DeleteFile> more =
          file.equalityDeletes().stream()
              .filter(delete -> !start.deletes().contains(delete.location()))
              .toList();
      if (!more.isEmpty()) {
        unread.add(new LiveFile(file.data(), List.of(), more));
      }
    }
    Map<String, RoaringBitmap> found = unread.isEmpty() ? Map.of() : read(version, unread);
    for (LiveFile file : unread) {
      left.merge(
          file.location(),
          found.getOrDefault(file.location(), new RoaringBitmap()),
          (a, b) -> RoaringBitmap.and(a, b));
    }
    for (LiveFile file : files) {
      if (!file.equalityDeletes().isEmpty()) {
        known.put(
            file.location(),
            new Known(
                LiveFile.locations(file.equalityDeletes()),
                requireNonNull(left.get(file.location()))));
      }
    }
    return left;
  }

  private Known knownOf(LiveFile file) {
    Known earlier = known.getIfPresent(file.location());
    return earlier != null
            && LiveFile.locations(file.equalityDeletes()).containsAll(earlier.deletes())
        ? earlier
        : new Known(Set.of(), RoaringBitmap.bitmapOfRange(0, file.data().recordCount()));
  }

  private Map<String, RoaringBitmap> read(TableMetadata version, List<LiveFile> files) {
    try (Scan scan =
        warehouse
            .scanBuilder(version, List.of(), RowLineage.IDS)
            .build(
                Sources.of(files),
                file -> new RoaringBitmap(),
                0,
                Demand.ALL,
                session.cancellation())) {
      Map<String, RoaringBitmap> found =
          scan.locate(session, "SELECT " + Scan.ROW + " FROM (" + scan.sql() + ")").byFile();
      found.values().forEach(RoaringBitmap::runOptimize);
      return found;
    }
  }
}
