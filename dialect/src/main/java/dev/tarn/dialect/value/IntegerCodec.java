package dev.tarn.dialect.value;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.ByteBuffer;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.ValueVector;

/** The integers and {@code oid}, from a vector of any width, signed or not. */
final class IntegerCodec extends Codec {
  private final int bytes;
  private final boolean signed;

  IntegerCodec(int bytes, boolean signed) {
    this.bytes = bytes;
    this.signed = signed;
  }

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    out.putDigits(((BaseIntVector) vector).getValueAsLong(row), 1);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    long value = ((BaseIntVector) vector).getValueAsLong(row);
    if (narrowed(value) != value) {
      throw new TarnException(
          ErrorCode.NUMERIC_OUT_OF_RANGE, "%d does not fit in %d bytes", value, bytes);
    }
    for (int shift = Byte.SIZE * (bytes - 1); shift >= 0; shift -= Byte.SIZE) {
      out.put((int) (value >> shift));
    }
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    text(vector, row, out);
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value = (value << Byte.SIZE) | Byte.toUnsignedLong(binary.get());
    }
    out.putDigits(narrowed(value), 1);
  }

  private long narrowed(long value) {
    int unused = Long.SIZE - Byte.SIZE * bytes;
    return signed ? (value << unused) >> unused : (value << unused) >>> unused;
  }
}
