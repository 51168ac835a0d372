package dev.tarn.dialect.value;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.ByteBuffer;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.ValueVector;

/** {@code date}. */
final class DateCodec extends Codec {
  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    int day = ((DateDayVector) vector).get(row);
    if (isInfinite(day)) {
      IsoText.infinity(day, out);
    } else {
      print(day, out);
    }
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    int day = ((DateDayVector) vector).get(row);
    if (isInfinite(day)) {
      out.putInt32(day < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE);
    } else if (day <= Integer.MIN_VALUE + IsoText.POSTGRES_EPOCH_DAY) {
      throw new TarnException(ErrorCode.DATETIME_OUT_OF_RANGE, "date out of range");
    } else {
      out.putInt32(day - IsoText.POSTGRES_EPOCH_DAY);
    }
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    int day = binary.getInt();
    if (isInfinite(day)) {
      IsoText.infinity(day, out);
    } else {
      print((long) day + IsoText.POSTGRES_EPOCH_DAY, out);
    }
  }

  // DuckDB's -infinity is the negated maximum, and PostgreSQL's the minimum.
  private static boolean isInfinite(int day) {
    return day == Integer.MAX_VALUE || day <= -Integer.MAX_VALUE;
  }

  private static void print(long epochDay, ByteSink out) {
    if (IsoText.date(epochDay, out)) {
      out.putAscii(" BC");
    }
  }
}
