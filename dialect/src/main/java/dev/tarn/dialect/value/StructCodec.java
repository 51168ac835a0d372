package dev.tarn.dialect.value;

import dev.tarn.common.SqlType;
import java.time.ZoneId;
import java.util.List;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.StructVector;

/** A struct, as a JSON object. */
final class StructCodec extends JsonShapedCodec {
  private final List<ByteSink> keys;
  private final List<Codec> fields;

  StructCodec(SqlType.Struct type, ZoneId zone) {
    keys = type.fields().stream().map(field -> key(field.name())).toList();
    fields = type.fields().stream().map(field -> Codec.of(field.type(), zone)).toList();
  }

  private static ByteSink key(String name) {
    ByteSink text = new ByteSink();
    text.putUtf8(name);
    ByteSink key = new ByteSink();
    JsonCodec.putString(text, key);
    key.put(':');
    return key;
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    out.put('{');
    for (int i = 0; i < fields.size(); i++) {
      if (i > 0) {
        out.put(',');
      }
      out.put(keys.get(i));
      fields.get(i).jsonOrNull(((StructVector) vector).getChildByOrdinal(i), row, out);
    }
    out.put('}');
  }
}
