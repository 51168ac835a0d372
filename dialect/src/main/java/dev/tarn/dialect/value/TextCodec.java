package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.ValueVector;

/** The text types, whose two forms are the same. */
final class TextCodec extends Codec {
  /** Appends the bytes of a string or a blob. */
  static void copy(ValueVector vector, int row, ByteSink out) {
    BaseVariableWidthVector values = (BaseVariableWidthVector) vector;
    int start = values.getStartOffset(row);
    out.put(values.getDataBuffer(), start, values.getEndOffset(row) - start);
  }

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    copy(vector, row, out);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    copy(vector, row, out);
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    out.putUtf8(Utf8.decode(binary));
  }
}
