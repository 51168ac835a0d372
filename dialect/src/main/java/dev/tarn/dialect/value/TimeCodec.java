package dev.tarn.dialect.value;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.ByteBuffer;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.ValueVector;

/** {@code time}. */
final class TimeCodec extends Codec {
  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    IsoText.time(((TimeMicroVector) vector).get(row), out);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    out.putInt64(((TimeMicroVector) vector).get(row));
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    long micros = binary.getLong();
    if (micros < 0 || micros > IsoText.SECONDS_PER_DAY * IsoText.MICROS_PER_SECOND) {
      throw new TarnException(ErrorCode.DATETIME_OUT_OF_RANGE, "time out of range");
    }
    IsoText.time(micros, out);
  }
}
