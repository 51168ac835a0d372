package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ValueVector;

/** {@code boolean}. */
final class BooleanCodec extends Codec {
  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    out.put(isTrue(vector, row) ? 't' : 'f');
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    out.put(isTrue(vector, row) ? 1 : 0);
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    out.putAscii(isTrue(vector, row) ? "true" : "false");
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    out.put(binary.get() != 0 ? 't' : 'f');
  }

  private static boolean isTrue(ValueVector vector, int row) {
    return ((BitVector) vector).get(row) != 0;
  }
}
