package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.ValueVector;

/** {@code json}, which is shown as it was written. */
final class JsonCodec extends Codec {
  /** Appends text as a JSON string. */
  static void putString(ByteSink text, ByteSink out) {
    out.put('"');
    for (int i = 0; i < text.size(); i++) {
      int next = Byte.toUnsignedInt(text.at(i));
      int escape = "\"\\\b\f\n\r\t".indexOf(next);
      if (escape >= 0) {
        out.put('\\');
        out.put("\"\\bfnrt".charAt(escape));
      } else if (next < ' ') {
        out.putAscii("\\u00");
        out.putHex(next);
      } else {
        out.put(next);
      }
    }
    out.put('"');
  }

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    TextCodec.copy(vector, row, out);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    text(vector, row, out);
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    text(vector, row, out);
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    out.putUtf8(Utf8.decode(binary));
  }
}
