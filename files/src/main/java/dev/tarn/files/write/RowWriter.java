package dev.tarn.files.write;

import dev.tarn.dialect.value.ByteSink;
import java.util.List;
import org.apache.arrow.vector.ValueVector;

/** Turns rows into the bytes of one format. */
interface RowWriter {
  void begin(ByteSink out);

  void row(List<? extends ValueVector> vectors, int row, ByteSink out);

  void end(ByteSink out);
}
