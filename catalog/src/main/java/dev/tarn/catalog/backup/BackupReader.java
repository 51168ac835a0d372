package dev.tarn.catalog.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Migrations;
import dev.tarn.catalog.Sql;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UTFDataFormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Reads what {@link BackupWriter} wrote. */
public final class BackupReader {
  private final DataInputStream in;
  private final String name;
  private final Header header;

  /** Takes a backup's rows, table by table. */
  interface Sink {
    void table(String name, int columns);

    void row(List<@Nullable Object> values);
  }

  private BackupReader(InputStream file, String name) throws IOException {
    this.name = name;
    try {
      in =
          new DataInputStream(
              new BufferedInputStream(
                  new GZIPInputStream(file, BackupWriter.BUFFER_BYTES), BackupWriter.BUFFER_BYTES));
    } catch (ZipException | EOFException other) {
      throw noBackup(name);
    }
    if (!BackupWriter.MAGIC.equals(new String(in.readNBytes(BackupWriter.MAGIC.length()), UTF_8))) {
      throw noBackup(name);
    }
    int version = in.readInt();
    if (version > Migrations.FORMAT_VERSION) {
      // Damage is the likelier cause of a strange number, and only the stream's end tells of it.
      drain();
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "the backup %s has format version %d, but this Tarn reads only up to version %d",
              name,
              version,
              Migrations.FORMAT_VERSION)
          .withHint("A newer Tarn wrote it. Restore it with that release or a later one.");
    }
    header =
        new Header(
            version,
            in.readUTF(),
            in.readUTF(),
            Sql.instant(in.readLong()),
            in.readLong(),
            Optional.of(in.readUTF()).filter(text -> !text.isEmpty()));
  }

  /**
   * Reads all of a backup, and throws unless it is whole and of a format that this release knows.
   */
  public static Header verify(InputStream file, String name) throws IOException {
    return explaining(
        name,
        () -> {
          BackupReader reader = new BackupReader(file, name);
          reader.drain();
          return reader.header;
        });
  }

  /** Whether a file begins as a backup does. */
  public static boolean begins(InputStream file) throws IOException {
    try {
      return BackupWriter.MAGIC.equals(
          new String(new GZIPInputStream(file).readNBytes(BackupWriter.MAGIC.length()), UTF_8));
    } catch (ZipException | EOFException other) {
      return false;
    }
  }

  /** For a file that {@link #verify} has passed. */
  static Header read(InputStream file, String name, Sink sink) throws IOException {
    return explaining(
        name,
        () -> {
          BackupReader reader = new BackupReader(file, name);
          reader.rowsTo(sink);
          return reader.header;
        });
  }

  private void rowsTo(Sink sink) throws IOException {
    int columns = 0;
    for (int tag = in.readByte(); tag != BackupWriter.END; tag = in.readByte()) {
      if (tag == BackupWriter.TABLE) {
        String table = in.readUTF();
        columns = in.readInt();
        sink.table(table, columns);
      } else if (tag == BackupWriter.ROW && columns > 0) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < columns; i++) {
          values.add(value());
        }
        sink.row(values);
      } else {
        throw damaged(name, "its rows make no sense");
      }
    }
    drain();
  }

  private @Nullable Object value() throws IOException {
    return switch (in.readByte()) {
      case BackupWriter.NULL -> null;
      case BackupWriter.NUMBER -> in.readLong();
      case BackupWriter.TEXT -> new String(bytes(), UTF_8);
      case BackupWriter.BYTES -> bytes();
      default -> throw damaged(name, "a value makes no sense");
    };
  }

  private byte[] bytes() throws IOException {
    return in.readNBytes(Math.max(0, in.readInt()));
  }

  /** The stream's checksum comes last. */
  private void drain() throws IOException {
    in.transferTo(OutputStream.nullOutputStream());
  }

  private interface Pass {
    Header run() throws IOException;
  }

  private static Header explaining(String name, Pass pass) throws IOException {
    try {
      return pass.run();
    } catch (EOFException cut) {
      throw damaged(name, "it ends too early");
    } catch (ZipException | UTFDataFormatException changed) {
      throw damaged(name, "its content does not match its checksum");
    }
  }

  private static TarnException noBackup(String name) {
    return new TarnException(
        ErrorCode.BAD_FILE_FORMAT, "%s is not a backup of Tarn, or its beginning is damaged", name);
  }

  static TarnException damaged(String name, String reason) {
    return new TarnException(ErrorCode.DAMAGED_DATA, "the backup %s is damaged: %s", name, reason);
  }
}
