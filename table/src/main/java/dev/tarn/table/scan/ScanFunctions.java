package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;

import dev.tarn.duck.ChunkMemory;
import dev.tarn.duck.Duck;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The Java functions through which a scan's SQL asks about its files. */
public final class ScanFunctions {
  /** One number names a scan, and in these low bits a file's place in it. */
  private static final int PLACE_BITS = 24;

  /** A chunk spans 2,048 rows of its file, unless DuckDB has gathered several sparse ones. */
  private static final int WIDEST_SPAN = 1 << 14;

  private final Map<Long, State> scans = new ConcurrentHashMap<>();
  private final AtomicLong handles = new AtomicLong();

  /** By the file's place in the scan. */
  record State(List<RoaringBitmap> deleted, List<LiveFile> files) {}

  long open(State state) {
    long handle = handles.incrementAndGet();
    scans.put(handle, state);
    return handle;
  }

  void close(long handle) {
    scans.remove(handle);
  }

  public void registerOn(Duck duck) {
    duck.register(
        connection -> {
          DuckDBFunctions.scalarFunction()
              .withName("__tarn_live")
              .withParameters(long.class, long.class)
              .withReturnType(boolean.class)
              .withVectorizedFunction(
                  (in, out) ->
                      ChunkMemory.setBooleans(
                          out,
                          live(
                              ChunkMemory.longs(in.vector(0)),
                              ChunkMemory.longs(in.vector(1)),
                              (int) in.rowCount())))
              .register(connection);
          DuckDBFunctions.scalarFunction()
              .withName("__tarn_inherited_row_id")
              .withParameters(long.class, long.class)
              .withReturnType(long.class)
              .withVectorizedFunction(
                  (in, out) -> {
                    List<LiveFile> files = state(in.vector(0).getLong(0)).files();
                    DuckDBReadableVector rows = in.vector(1);
                    for (long i = 0, count = in.rowCount(); i < count; i++) {
                      long row = rows.getLong(i);
                      Long first = files.get((int) (row >>> 32)).data().firstRowId();
                      if (first == null) {
                        out.setNull(i);
                      } else {
                        out.setLong(i, first + (int) row);
                      }
                    }
                  })
              .register(connection);
        });
  }

  /**
   * SQL that tells whether a row of the read {@code f} is not deleted. It does no arithmetic on row
   * numbers, which would take as long as reading a column.
   *
   * @param offset the place in the scan of the read's first file
   */
  static String liveSql(long handle, long offset) {
    return "__tarn_live(CAST(f.file_index AS BIGINT) + "
        + fileKey(handle, offset)
        + ", f.file_row_number)";
  }

  static long fileKey(long handle, long place) {
    return (handle << PLACE_BITS) + place;
  }

  /** For each row, 1 unless it is deleted. */
  byte[] live(LongBuffer files, LongBuffer positions, int count) {
    byte[] live = new byte[count];
    for (int from = 0, to; from < count; from = to) {
      long file = files.get(from);
      int least = Integer.MAX_VALUE;
      int greatest = 0;
      for (to = from; to < count && files.get(to) == file; to++) {
        least = Math.min(least, (int) positions.get(to));
        greatest = Math.max(greatest, (int) positions.get(to));
      }
      RoaringBitmap deleted =
          state(file >>> PLACE_BITS).deleted().get((int) (file & ((1 << PLACE_BITS) - 1)));
      if (greatest - least < WIDEST_SPAN) {
        byte[] span = span(deleted, least, greatest);
        for (int i = from; i < to; i++) {
          live[i] = span[(int) positions.get(i) - least];
        }
      } else {
        for (int i = from; i < to; i++) {
          live[i] = (byte) (deleted.contains((int) positions.get(i)) ? 0 : 1);
        }
      }
    }
    return live;
  }

  private static byte[] span(RoaringBitmap deleted, int least, int greatest) {
    byte[] live = new byte[greatest - least + 1];
    Arrays.fill(live, (byte) 1);
    PeekableIntIterator positions = deleted.getIntIterator();
    positions.advanceIfNeeded(least);
    while (positions.hasNext() && positions.peekNext() <= greatest) {
      live[positions.next() - least] = 0;
    }
    return live;
  }

  private State state(long handle) {
    return requireNonNull(scans.get(handle), "the scan is closed");
  }
}
