package dev.tarn.table.write;

import static java.util.Objects.requireNonNull;

import dev.tarn.duck.Duck;
import dev.tarn.table.scan.Scan;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.iceberg.util.BucketUtil;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * The Java functions that a write's SQL calls: Iceberg's hash, and access to values held in Java.
 */
public final class WriteFunctions {
  private final Map<Long, Object> lent = new ConcurrentHashMap<>();
  private final AtomicLong handles = new AtomicLong();

  /** Numbers for texts. Partitions are written by number, so no user's text ever names a folder. */
  static final class Dictionary {
    private final Map<String, Long> numbers = new HashMap<>();
    private final List<String> texts = new ArrayList<>();

    synchronized long numberOf(String text) {
      return numbers.computeIfAbsent(
          text,
          unused -> {
            texts.add(text);
            return texts.size() - 1L;
          });
    }

    synchronized String text(String number) {
      return texts.get(Integer.parseInt(number));
    }
  }

  @FunctionalInterface
  private interface RowFunction {
    long apply(DuckDBReadableVector values, long row);
  }

  /** Runs work whose SQL reaches {@code value} by the handle that it is given. */
  <T> T lend(Object value, LongFunction<T> work) {
    long handle = handles.incrementAndGet();
    lent.put(handle, value);
    try {
      return work.apply(handle);
    } finally {
      lent.remove(handle);
    }
  }

  /** Runs work over a scan's rows, between each chunk of which {@code pace} is called. */
  public <T> T paced(Scan scan, Runnable pace, Function<String, T> work) {
    return lend(
        pace,
        handle ->
            work.apply(
                "SELECT * REPLACE (__tarn_paced(%d, %s) AS %s) FROM (%s)"
                    .formatted(handle, Scan.ROW, Scan.ROW, scan.sql())));
  }

  public void registerOn(Duck duck) {
    register(
        duck,
        "__tarn_paced",
        long.class,
        handle -> {
          ((Runnable) requireNonNull(lent.get(handle))).run();
          return DuckDBReadableVector::getLong;
        });
    register(
        duck,
        "__tarn_hash_long",
        long.class,
        unused -> (values, row) -> BucketUtil.hash(values.getLong(row)));
    register(
        duck,
        "__tarn_hash_text",
        String.class,
        unused -> (values, row) -> BucketUtil.hash(values.getString(row)));
    register(
        duck,
        "__tarn_hash_hex",
        String.class,
        unused ->
            (values, row) ->
                BucketUtil.hash(ByteBuffer.wrap(HexFormat.of().parseHex(values.getString(row)))));
    register(
        duck,
        "__tarn_hash_decimal",
        String.class,
        unused -> (values, row) -> BucketUtil.hash(new BigDecimal(values.getString(row))));
    register(
        duck,
        "__tarn_number_of",
        String.class,
        handle -> {
          Dictionary dictionary = (Dictionary) requireNonNull(lent.get(handle));
          return (values, row) -> dictionary.numberOf(values.getString(row));
        });
    register(
        duck,
        "__tarn_position",
        long.class,
        handle -> {
          int[] positions = (int[]) requireNonNull(lent.get(handle));
          return (values, row) -> positions[(int) values.getLong(row)];
        });
  }

  /** Each function takes a handle, which may be unused, and a value. It gives NULL for NULL. */
  private static void register(
      Duck duck, String name, Class<?> parameter, LongFunction<RowFunction> forHandle) {
    duck.register(
        connection ->
            DuckDBFunctions.scalarFunction()
                .withName(name)
                .withParameters(long.class, parameter)
                .withReturnType(long.class)
                .withVectorizedFunction(
                    (in, out) ->
                        apply(
                            forHandle.apply(in.vector(0).getLong(0)),
                            in.vector(1),
                            in.rowCount(),
                            out))
                .register(connection));
  }

  private static void apply(
      RowFunction function, DuckDBReadableVector values, long count, DuckDBWritableVector out) {
    for (long row = 0; row < count; row++) {
      if (values.isNull(row)) {
        out.setNull(row);
      } else {
        out.setLong(row, function.apply(values, row));
      }
    }
  }
}
