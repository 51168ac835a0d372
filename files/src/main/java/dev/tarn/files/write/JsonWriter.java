package dev.tarn.files.write;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.tarn.common.Column;
import dev.tarn.dialect.value.ByteSink;
import dev.tarn.dialect.value.Codec;
import java.util.List;
import org.apache.arrow.vector.ValueVector;

/** One JSON object for each row and line, within an array or not. */
final class JsonWriter implements RowWriter {
  private final List<String> keys;
  private final List<Codec> codecs;
  private final boolean array;
  private boolean first = true;

  JsonWriter(List<Column> columns, List<Codec> codecs, boolean array) {
    this.keys =
        columns.stream()
            .map(
                column ->
                    "\""
                        + new String(JsonStringEncoder.getInstance().quoteAsString(column.name()))
                        + "\":")
            .toList();
    this.codecs = codecs;
    this.array = array;
  }

  @Override
  public void begin(ByteSink out) {
    out.putUtf8(array ? "[" : "");
  }

  @Override
  public void row(List<? extends ValueVector> vectors, int row, ByteSink out) {
    if (array) {
      out.putUtf8(first ? "\n" : ",\n");
    }
    first = false;
    int start = out.size();
    for (int i = 0; i < keys.size(); i++) {
      out.put(i == 0 ? '{' : ',');
      out.putUtf8(keys.get(i));
      codecs.get(i).jsonOrNull(vectors.get(i), row, out);
    }
    joinLines(start, out);
    out.putUtf8(array ? "}" : "}\n");
  }

  // A json value keeps its author's line breaks, which can stand only between its tokens.
  private static void joinLines(int start, ByteSink out) {
    for (int i = start; i < out.size(); i++) {
      if (out.at(i) == '\n' || out.at(i) == '\r') {
        byte[] all = out.toByteArray();
        out.truncate(i);
        for (int rest = i; rest < all.length; rest++) {
          out.put(all[rest] == '\n' || all[rest] == '\r' ? ' ' : all[rest]);
        }
        return;
      }
    }
  }

  @Override
  public void end(ByteSink out) {
    out.putUtf8(array ? "\n]\n" : "");
  }
}
