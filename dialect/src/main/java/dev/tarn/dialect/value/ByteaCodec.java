package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.ValueVector;

/** {@code bytea}, whose text is hexadecimal. */
final class ByteaCodec extends Codec {
  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    BaseVariableWidthVector blobs = (BaseVariableWidthVector) vector;
    out.putAscii("\\x");
    for (int i = blobs.getStartOffset(row), end = blobs.getEndOffset(row); i < end; i++) {
      out.putHex(blobs.getDataBuffer().getByte(i));
    }
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    TextCodec.copy(vector, row, out);
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    out.putAscii("\\x");
    while (binary.hasRemaining()) {
      out.putHex(binary.get());
    }
  }
}
