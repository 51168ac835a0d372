package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.ValueVector;

/** {@code jsonb}, spaced as PostgreSQL spaces it, though DuckDB's functions drop all spaces. */
final class JsonbCodec extends Codec {
  private static final int VERSION = 1;

  private final Codec stored = new TextCodec();

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    ByteSink json = stored.textOf(vector, row);
    boolean inString = false;
    boolean escaped = false;
    for (int i = 0; i < json.size(); i++) {
      int next = Byte.toUnsignedInt(json.at(i));
      if (inString) {
        out.put(next);
        inString = escaped || next != '"';
        escaped = !escaped && next == '\\';
      } else if (next > ' ') {
        out.put(next);
        inString = next == '"';
        if (next == ',' || next == ':') {
          out.put(' ');
        }
      }
    }
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    out.put(VERSION);
    text(vector, row, out);
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    text(vector, row, out);
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    require(binary.get() == VERSION, "the jsonb version is not 1");
    stored.decode(binary, out);
  }
}
