package dev.tarn.files.write;

import dev.tarn.dialect.value.ByteSink;
import dev.tarn.dialect.value.Codec;
import dev.tarn.files.PostgresFormat;
import java.util.List;
import org.apache.arrow.vector.ValueVector;

/** PostgreSQL's binary form. */
record BinaryWriter(List<Codec> codecs) implements RowWriter {
  @Override
  public void begin(ByteSink out) {
    PostgresFormat.SIGNATURE.chars().forEach(out::put);
    // No flags, and no extension of the header.
    out.putInt32(0);
    out.putInt32(0);
  }

  @Override
  public void row(List<? extends ValueVector> vectors, int row, ByteSink out) {
    out.putInt16(codecs.size());
    for (int i = 0; i < codecs.size(); i++) {
      codecs.get(i).framed(vectors.get(i), row, true, out);
    }
  }

  @Override
  public void end(ByteSink out) {
    out.putInt16(-1);
  }
}
