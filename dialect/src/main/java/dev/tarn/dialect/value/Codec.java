package dev.tarn.dialect.value;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/**
 * The forms of one type's values. It reuses its buffers, so one thread at a time may use it. The
 * vectors are DuckDB's, after {@link Exports#exportable}.
 */
public abstract class Codec {
  private @Nullable ByteSink scratch;

  Codec() {}

  /** The codec for a column, which shows instants in {@code zone}. */
  public static Codec of(SqlType type, ZoneId zone) {
    if (type instanceof SqlType.ArrayOf array) {
      return new ArrayCodec(array, zone);
    } else if (type instanceof SqlType.MapOf map) {
      return new MapCodec(map, zone);
    } else if (type instanceof SqlType.Struct struct) {
      return isRow(struct) ? new RecordCodec(struct, zone) : new StructCodec(struct, zone);
    }
    return type == SqlType.Simple.NUMERIC
        ? NumericCodec.withoutTrailingZeros()
        : PgType.of(type).scalarCodec(zone);
  }

  static boolean isRow(SqlType.Struct struct) {
    return struct.fields().stream().allMatch(field -> field.name().isEmpty());
  }

  /** Appends the text form of a cell that is not null. */
  public abstract void text(ValueVector vector, int row, ByteSink out);

  /** Appends the binary form of a cell that is not null. */
  public abstract void binary(ValueVector vector, int row, ByteSink out);

  /** Appends a cell as the protocol frames it: its length or -1 for null, then one of its forms. */
  public final void framed(ValueVector vector, int row, boolean binary, ByteSink out) {
    int start = out.size();
    out.putInt32(-1);
    if (vector.isNull(row)) {
      return;
    }
    if (binary) {
      binary(vector, row, out);
    } else {
      text(vector, row, out);
    }
    out.setInt32(start, out.size() - start - Integer.BYTES);
  }

  /** Reads a binary form, and appends the text form of the same value. */
  abstract void decode(ByteBuffer binary, ByteSink out);

  /** Appends a cell that is not null as {@code to_json} shows it. */
  void json(ValueVector vector, int row, ByteSink out) {
    JsonCodec.putString(textOf(vector, row), out);
  }

  /** Appends a cell as {@code to_json} shows it, which for null is {@code null}. */
  public final void jsonOrNull(ValueVector vector, int row, ByteSink out) {
    if (vector.isNull(row)) {
      out.putAscii("null");
    } else {
      json(vector, row, out);
    }
  }

  /** A cell's text form, good until the next call. */
  final ByteSink textOf(ValueVector vector, int row) {
    if (scratch == null) {
      scratch = new ByteSink();
    }
    scratch.clear();
    text(vector, row, scratch);
    return scratch;
  }

  /** Decodes a value that must fill its buffer. */
  final void decodeWhole(ByteBuffer binary, ByteSink out) {
    decode(binary, out);
    require(!binary.hasRemaining(), "it is too long");
  }

  static void require(boolean sound, String otherwise) {
    if (!sound) {
      throw malformed(otherwise);
    }
  }

  static TarnException malformed(String reason) {
    return new TarnException(ErrorCode.INVALID_BINARY, "incorrect binary data format: %s", reason);
  }
}
