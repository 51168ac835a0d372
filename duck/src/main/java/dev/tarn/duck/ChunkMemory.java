package dev.tarn.duck;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * A Java function's arguments and result, a whole chunk at a time. The driver's own accessors check
 * and lock for each value, which costs several times what a scan does.
 */
public final class ChunkMemory {
  private static final Field ARGUMENT = field(DuckDBReadableVector.class, "data");
  private static final Field RESULT = field(DuckDBWritableVector.class, "data");
  private static final Field RESULT_VALIDITY = field(DuckDBWritableVector.class, "validity");

  private ChunkMemory() {}

  /** An argument that is never NULL. The buffer must not outlive the function's call. */
  public static LongBuffer longs(DuckDBReadableVector argument) {
    if (argument.getType() != DuckDBColumnType.BIGINT) {
      throw new IllegalArgumentException("the argument is of type " + argument.getType());
    }
    return memory(ARGUMENT, argument).asLongBuffer();
  }

  /** Sets a result from a 0 or a 1 for each of its rows. */
  public static void setBooleans(DuckDBWritableVector result, byte[] values) {
    if (result.getType() != DuckDBColumnType.BOOLEAN) {
      throw new IllegalArgumentException("the result is of type " + result.getType());
    }
    memory(RESULT, result).put(0, values);
    ByteBuffer validity = memory(RESULT_VALIDITY, result);
    for (int row = 0; row < values.length; row += Long.SIZE) {
      validity.putLong(row / Byte.SIZE, -1);
    }
  }

  private static ByteBuffer memory(Field field, Object vector) {
    try {
      return (ByteBuffer) field.get(vector);
    } catch (IllegalAccessException failure) {
      throw new LinkageError("DuckDB's driver hides the memory of its vectors", failure);
    }
  }

  private static Field field(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException failure) {
      throw new LinkageError("DuckDB's driver hides the memory of its vectors", failure);
    }
  }
}
