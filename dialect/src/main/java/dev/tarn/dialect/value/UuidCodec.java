package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.arrow.vector.ValueVector;

/** {@code uuid}, which DuckDB exports as text. */
final class UuidCodec extends Codec {
  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    TextCodec.copy(vector, row, out);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    ByteSink text = textOf(vector, row);
    for (int i = 0; i < text.size(); i += 2) {
      if (text.at(i) == '-') {
        i++;
      }
      out.put(Character.digit(text.at(i), 16) * 16 + Character.digit(text.at(i + 1), 16));
    }
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    out.putAscii(new UUID(binary.getLong(), binary.getLong()).toString());
  }
}
