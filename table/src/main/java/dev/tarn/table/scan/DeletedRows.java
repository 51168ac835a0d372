package dev.tarn.table.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.Rows;
import dev.tarn.table.storage.Checksum;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Position deletes and deletion vectors as bitmaps. The bitmaps are shared, so nobody changes one.
 */
public final class DeletedRows {
  private final Storage storage;
  private final Duck duck;
  private final Cache<String, Map<String, RoaringBitmap>> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(Runtime.getRuntime().maxMemory() / 8)
          .<String, Map<String, RoaringBitmap>>weigher(
              (key, bitmaps) ->
                  bitmaps.values().stream().mapToInt(bitmap -> 500 + bitmap.getSizeInBytes()).sum())
          .build();

  public DeletedRows(Storage storage, Duck duck) {
    this.storage = storage;
    this.duck = duck;
  }

  /** The positions that committed deletes take from a file. */
  public RoaringBitmap of(LiveFile file) {
    RoaringBitmap deleted = new RoaringBitmap();
    for (DeleteFile delete : file.positionDeletes()) {
      RoaringBitmap more = cache.get(key(delete), unused -> read(delete)).get(file.location());
      if (more != null) {
        deleted = deleted.isEmpty() ? more : RoaringBitmap.or(deleted, more);
      }
    }
    return deleted;
  }

  /** Saves reading back a file that was just written. */
  public void remember(DeleteFile delete, String dataLocation, RoaringBitmap positions) {
    cache.put(key(delete), Map.of(dataLocation, positions));
  }

  private static String key(DeleteFile delete) {
    return delete.location() + "@" + delete.contentOffset();
  }

  /** Reads a delete file afresh: its positions, by data file. */
  public Map<String, RoaringBitmap> read(DeleteFile delete) {
    if (ContentFileUtil.isDV(delete)) {
      return readVector(delete);
    }
    // A damaged position could bring back a row without any error.
    Checksum.verify(storage.path(delete.location()), delete.fileSizeInBytes());
    try {
      return readPositions(delete);
    } catch (TarnException failure) {
      throw Scan.suggestsDamage(failure)
          ? Checksum.damaged(storage.path(delete.location()), failure.getMessage())
          : failure;
    }
  }

  private Map<String, RoaringBitmap> readVector(DeleteFile delete) {
    try (SeekableInputStream stream = storage.newInputFile(delete.location()).newStream()) {
      stream.seek(delete.contentOffset());
      byte[] blob = stream.readNBytes(Math.toIntExact(delete.contentSizeInBytes()));
      RoaringBitmap positions = new RoaringBitmap();
      PositionDeleteIndex.deserialize(blob, delete)
          .forEach(position -> positions.add(Math.toIntExact(position)));
      return Map.of(delete.referencedDataFile(), positions);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + delete.location());
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | BufferUnderflowException damage) {
      throw new TarnException(
              ErrorCode.DAMAGED_DATA,
              "the deletion vector in %s is damaged",
              storage.path(delete.location()))
          .causedBy(damage);
    }
  }

  private Map<String, RoaringBitmap> readPositions(DeleteFile delete) {
    Map<String, RoaringBitmap> positions = new HashMap<>();
    String sql =
        "SELECT file_path, pos FROM read_parquet("
            + FileReads.pathSql(storage, delete)
            + ", hive_partitioning := false)";
    try (DuckSession session = duck.session();
        Rows rows = session.stream(sql)) {
      byte[] lastPath = {};
      RoaringBitmap bitmap = new RoaringBitmap();
      while (rows.next()) {
        VarCharVector paths = (VarCharVector) rows.batch().getVector(0);
        BigIntVector numbers = (BigIntVector) rows.batch().getVector(1);
        for (int i = 0; i < rows.batch().getRowCount(); i++) {
          byte[] path = paths.get(i);
          if (!Arrays.equals(path, lastPath)) {
            lastPath = path;
            bitmap =
                positions.computeIfAbsent(new String(path, UTF_8), unused -> new RoaringBitmap());
          }
          bitmap.add(Math.toIntExact(numbers.get(i)));
        }
      }
    }
    return positions;
  }
}
