package dev.tarn.dialect.value;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.ValueVector;

/** {@code interval}, in the style that PostgreSQL calls {@code postgres}. */
final class IntervalCodec extends Codec {
  private static final long INVERSE_OF_125 =
      BigInteger.valueOf(125).modInverse(BigInteger.ONE.shiftLeft(Long.SIZE)).longValue();

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    print(months(vector, row), days(vector, row), micros(vector, row), out);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    out.putInt64(micros(vector, row));
    out.putInt32(days(vector, row));
    out.putInt32(months(vector, row));
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    long micros = binary.getLong();
    int days = binary.getInt();
    print(binary.getInt(), days, micros, out);
  }

  private static int months(ValueVector vector, int row) {
    return IntervalMonthDayNanoVector.getMonths(vector.getDataBuffer(), row);
  }

  private static int days(ValueVector vector, int row) {
    return IntervalMonthDayNanoVector.getDays(vector.getDataBuffer(), row);
  }

  // DuckDB multiplies by 1000 = 125 * 8 and lets the product wrap past 292 years. Dividing by 125
  // modulo 2^64 undoes the wrap, which leaves a time part exact up to 36,000 years.
  private static long micros(ValueVector vector, int row) {
    long nanos = IntervalMonthDayNanoVector.getNanoseconds(vector.getDataBuffer(), row);
    return (nanos * INVERSE_OF_125) >> 3;
  }

  private static void print(int months, int days, long micros, ByteSink out) {
    int start = out.size();
    int last = part(months / 12, " year", 0, out);
    last = part(months % 12, " mon", last, out);
    last = part(days, " day", last, out);
    if (micros != 0 || out.size() == start) {
      separate(last, micros, out);
      if (micros < 0) {
        out.put('-');
      }
      long seconds = Math.abs(micros / IsoText.MICROS_PER_SECOND);
      IsoText.time(seconds, Math.abs(micros % IsoText.MICROS_PER_SECOND) * 1000, out);
    }
  }

  /** Writes a part unless it is zero, and returns the last part written. */
  private static int part(int count, String unit, int last, ByteSink out) {
    if (count == 0) {
      return last;
    }
    separate(last, count, out);
    out.putDigits(count, 1);
    out.putAscii(unit);
    if (count != 1) {
      out.put('s');
    }
    return count;
  }

  private static void separate(int last, long next, ByteSink out) {
    if (last != 0) {
      out.putAscii(last < 0 && next > 0 ? " +" : " ");
    }
  }
}
