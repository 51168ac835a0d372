package dev.tarn.catalog.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Sql;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a backup's file, which is one gzip stream of:
 *
 * <ul>
 *   <li>{@link #MAGIC}, and the fields of a {@link Header};
 *   <li>for each table {@link #TABLE}, its name and its number of columns, and for each of its rows
 *       {@link #ROW} and the values;
 *   <li>{@link #END}.
 * </ul>
 *
 * <p>A value is a tag, and then a number of eight bytes, or a length of four and so many bytes.
 */
final class BackupWriter {
  static final String MAGIC = "Tarn backup\n";
  static final int NULL = 0;
  static final int NUMBER = 1;
  static final int TEXT = 2;
  static final int BYTES = 3;
  static final int ROW = 4;
  static final int TABLE = 5;
  static final int END = 6;
  static final int BUFFER_BYTES = 64 << 10;

  /** So much is compressed at a time, in a stretch that no commit notices. */
  private static final int STEP_BYTES = 8 << 10;

  private final DataOutputStream out;

  BackupWriter(OutputStream file, Header header) throws IOException {
    out = new DataOutputStream(new BufferedOutputStream(new Quick(file), STEP_BYTES));
    out.writeBytes(MAGIC);
    out.writeInt(header.formatVersion());
    out.writeUTF(header.lakeId());
    out.writeUTF(header.id());
    out.writeLong(Sql.micros(header.time()));
    out.writeLong(header.commit());
    out.writeUTF(header.keyFingerprint().orElse(""));
  }

  /** Commits share the processor with a backup. */
  private static final class Quick extends GZIPOutputStream {
    Quick(OutputStream file) throws IOException {
      super(file, BUFFER_BYTES);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }

  void table(String name, int columns) throws IOException {
    out.write(TABLE);
    out.writeUTF(name);
    out.writeInt(columns);
  }

  void row() throws IOException {
    out.write(ROW);
  }

  void value(@Nullable Object value) throws IOException {
    if (value == null) {
      out.write(NULL);
    } else if (value instanceof Number number) {
      out.write(NUMBER);
      out.writeLong(number.longValue());
    } else {
      byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
      out.write(value instanceof String ? TEXT : BYTES);
      out.writeInt(bytes.length);
      out.write(bytes);
    }
  }

  /** It closes the file too. */
  void end() throws IOException {
    out.write(END);
    out.close();
  }
}
