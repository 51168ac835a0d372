package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.ValueVector;

/** A type that PostgreSQL lacks and that travels as {@code json}, which every driver can read. */
abstract class JsonShapedCodec extends Codec {
  @Override
  abstract void json(ValueVector vector, int row, ByteSink out);

  @Override
  public final void text(ValueVector vector, int row, ByteSink out) {
    json(vector, row, out);
  }

  @Override
  public final void binary(ValueVector vector, int row, ByteSink out) {
    json(vector, row, out);
  }

  @Override
  final void decode(ByteBuffer binary, ByteSink out) {
    out.putUtf8(Utf8.decode(binary));
  }
}
