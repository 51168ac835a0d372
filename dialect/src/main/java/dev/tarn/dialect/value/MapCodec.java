package dev.tarn.dialect.value;

import dev.tarn.common.SqlType;
import java.time.ZoneId;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;

/** A map, as a JSON object whose keys are the text forms of the map's keys. */
final class MapCodec extends JsonShapedCodec {
  private final Codec key;
  private final Codec value;

  MapCodec(SqlType.MapOf type, ZoneId zone) {
    key = Codec.of(type.key(), zone);
    value = Codec.of(type.value(), zone);
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    MapVector maps = (MapVector) vector;
    StructVector entries = (StructVector) maps.getDataVector();
    int start = maps.getElementStartIndex(row);
    out.put('{');
    for (int i = start, end = maps.getElementEndIndex(row); i < end; i++) {
      if (i > start) {
        out.put(',');
      }
      JsonCodec.putString(key.textOf(entries.getChildByOrdinal(0), i), out);
      out.put(':');
      value.jsonOrNull(entries.getChildByOrdinal(1), i, out);
    }
    out.put('}');
  }
}
