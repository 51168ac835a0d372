package dev.tarn.table.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/**
 * An Avro file in memory. Avro's own reader parses the schema of each file anew, which costs many
 * times what a small manifest's rows do. Whatever that reader might read otherwise, this one
 * refuses.
 */
final class AvroFile {
  private static final int MAX_BLOCK_BYTES = 64 << 20;

  private final byte[] content;
  private final BinaryDecoder in;
  private final Map<String, String> header = new HashMap<>();
  private final byte[] sync;

  /** Decodes one row. */
  interface Rows<T> {
    T read(Decoder row) throws IOException;
  }

  AvroFile(byte[] content) throws IOException {
    this.content = content;
    this.in = DecoderFactory.get().binaryDecoder(content, null);
    require(Arrays.equals(take(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC));
    for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
      header.put(new String(take(in.readLong()), UTF_8), new String(take(in.readLong()), UTF_8));
    }
    sync = take(DataFileConstants.SYNC_SIZE);
  }

  String schemaText() {
    return header.getOrDefault(DataFileConstants.SCHEMA, "");
  }

  Schema parseSchema() throws IOException {
    try (DataFileStream<?> stream = stream(row -> row)) {
      return stream.getSchema();
    }
  }

  /** It can be called once. */
  <T> List<T> read(Rows<T> rows) throws IOException {
    List<T> all = new ArrayList<>();
    String codec = header.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
    if (!codec.equals(DataFileConstants.DEFLATE_CODEC)) {
      try (DataFileStream<T> stream = stream(rows)) {
        stream.forEach(all::add);
      }
      return all;
    }
    while (!in.isEnd()) {
      long count = in.readLong();
      BinaryDecoder block = DecoderFactory.get().binaryDecoder(inflate(take(in.readLong())), null);
      require(count > 0 && count <= MAX_BLOCK_BYTES && Arrays.equals(take(sync.length), sync));
      for (; count > 0; count--) {
        all.add(rows.read(block));
      }
      require(block.isEnd());
    }
    return all;
  }

  private <T> DataFileStream<T> stream(Rows<T> rows) throws IOException {
    return new DataFileStream<>(
        new ByteArrayInputStream(content),
        new DatumReader<>() {
          @Override
          public void setSchema(Schema schema) {}

          @Override
          public T read(T reuse, Decoder row) throws IOException {
            return rows.read(row);
          }
        });
  }

  private byte[] take(long length) throws IOException {
    require(length >= 0 && length <= content.length);
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }

  private static byte[] inflate(byte[] block) throws IOException {
    Inflater inflater = new Inflater(true);
    try (InputStream plain = new InflaterInputStream(new ByteArrayInputStream(block), inflater)) {
      byte[] bytes = plain.readNBytes(MAX_BLOCK_BYTES + 1);
      require(bytes.length <= MAX_BLOCK_BYTES);
      return bytes;
    } finally {
      inflater.end();
    }
  }

  private static void require(boolean sound) throws IOException {
    if (!sound) {
      throw new IOException("it is no well-formed Avro file");
    }
  }
}
