package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;

import dev.tarn.duck.Duck;
import dev.tarn.table.tail.TailRow;
import dev.tarn.table.tail.TailValues;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.types.Types.NestedField;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;

/** Reads a tail's rows. DuckDB counts through them, and asks a Java function for each value. */
public final class TailReads {
  private final Map<Long, Open> open = new ConcurrentHashMap<>();
  private final AtomicLong handles = new AtomicLong();

  /**
   * {@code initial} has the text of each field's value in the rows that were written without it.
   */
  private record Open(List<TailRow> rows, Map<Integer, String> initial) {}

  /** A table expression {@code f}, whose column {@code i} is a row's place in the list. */
  record Reading(FileReads.Read read, Runnable release) {}

  Reading open(List<TailRow> rows, List<NestedField> fields) {
    long handle = handles.incrementAndGet();
    Map<Integer, String> initial = new HashMap<>();
    Map<Integer, String> values = new HashMap<>();
    StringBuilder sql = new StringBuilder("(SELECT i");
    for (NestedField field : fields) {
      int id = field.fieldId();
      if (field.initialDefault() != null) {
        initial.put(id, requireNonNull(TailValues.text(field.initialDefault())));
      }
      sql.append(", __tarn_tail(")
          .append(handle)
          .append(", ")
          .append(id)
          .append(", i) AS c")
          .append(id);
      values.put(id, TailValues.decodeSql("f.c" + id, field));
    }
    open.put(handle, new Open(rows, initial));
    // A bare range cannot number its batches. Beside one, a step that keeps the order of rows reads
    // all of the table's files on one thread.
    sql.append(" FROM (FROM range(").append(rows.size()).append(") t(i) ORDER BY i)) f");
    return new Reading(new FileReads.Read(sql.toString(), values), () -> open.remove(handle));
  }

  public void registerOn(Duck duck) {
    duck.register(
        connection ->
            DuckDBFunctions.scalarFunction()
                .withName("__tarn_tail")
                .withParameters(long.class, long.class, long.class)
                .withReturnType(String.class)
                .withVectorizedFunction(
                    (in, out) -> {
                      Open tail =
                          requireNonNull(open.get(in.vector(0).getLong(0)), "the scan is closed");
                      int field = (int) in.vector(1).getLong(0);
                      String initial = tail.initial().get(field);
                      DuckDBReadableVector places = in.vector(2);
                      for (long i = 0, count = in.rowCount(); i < count; i++) {
                        String text =
                            tail.rows().get((int) places.getLong(i)).cells().text(field, initial);
                        if (text == null) {
                          out.setNull(i);
                        } else {
                          out.setString(i, text);
                        }
                      }
                    })
                .register(connection));
  }
}
