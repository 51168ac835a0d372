package dev.tarn.dialect.value;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.List;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.StructVector;

/** {@code record}: the value of a row constructor, such as {@code (1,2)}. */
final class RecordCodec extends Codec {
  private final List<Codec> fields;
  private final int[] oids;

  RecordCodec(SqlType.Struct type, ZoneId zone) {
    fields = type.fields().stream().map(field -> Codec.of(field.type(), zone)).toList();
    oids = type.fields().stream().mapToInt(field -> PgType.of(field.type()).oid()).toArray();
  }

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    out.put('(');
    for (int i = 0; i < fields.size(); i++) {
      if (i > 0) {
        out.put(',');
      }
      ValueVector field = ((StructVector) vector).getChildByOrdinal(i);
      if (!field.isNull(row)) {
        quote(fields.get(i).textOf(field, row), out);
      }
    }
    out.put(')');
  }

  private static void quote(ByteSink text, ByteSink out) {
    boolean plain = text.size() > 0;
    for (int i = 0; plain && i < text.size(); i++) {
      plain = "(),\"\\ \t\n\r\013\f".indexOf(text.at(i)) < 0;
    }
    if (plain) {
      out.put(text);
      return;
    }
    out.put('"');
    for (int i = 0; i < text.size(); i++) {
      if (text.at(i) == '"' || text.at(i) == '\\') {
        out.put(text.at(i));
      }
      out.put(text.at(i));
    }
    out.put('"');
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    out.putInt32(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      out.putInt32(oids[i]);
      fields.get(i).framed(((StructVector) vector).getChildByOrdinal(i), row, true, out);
    }
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    out.put('{');
    for (int i = 0; i < fields.size(); i++) {
      out.putAscii(i == 0 ? "\"f" : ",\"f");
      out.putDigits(i + 1L, 1);
      out.putAscii("\":");
      fields.get(i).jsonOrNull(((StructVector) vector).getChildByOrdinal(i), row, out);
    }
    out.put('}');
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    throw new TarnException(ErrorCode.NOT_SUPPORTED, "a record cannot be a binary parameter");
  }
}
