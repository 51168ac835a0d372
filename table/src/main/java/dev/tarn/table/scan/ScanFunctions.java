package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;

import dev.tarn.duck.Duck;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.roaringbitmap.RoaringBitmap;

/** The Java functions through which a scan's SQL asks about its files. */
public final class ScanFunctions {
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
                  (in, out) -> {
                    List<RoaringBitmap> deleted = state(in.vector(0)).deleted();
                    DuckDBReadableVector rows = in.vector(1);
                    for (long i = 0, count = in.rowCount(); i < count; i++) {
                      long row = rows.getLong(i);
                      out.setBoolean(i, !deleted.get((int) (row >>> 32)).contains((int) row));
                    }
                  })
              .register(connection);
          DuckDBFunctions.scalarFunction()
              .withName("__tarn_inherited_row_id")
              .withParameters(long.class, long.class)
              .withReturnType(long.class)
              .withVectorizedFunction(
                  (in, out) -> {
                    List<LiveFile> files = state(in.vector(0)).files();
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

  private State state(DuckDBReadableVector handle) {
    return requireNonNull(scans.get(handle.getLong(0)), "the scan is closed");
  }
}
