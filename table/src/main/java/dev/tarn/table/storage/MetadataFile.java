package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/**
 * A table's metadata file as it is stored. Each commit writes one with all snapshots, which can be
 * many times the commit's rows, so a large one is compressed. Iceberg's readers tell that by its
 * name.
 */
@SuppressWarnings("ArrayRecordComponent")
public record MetadataFile(String location, byte[] content) {
  private static final int LARGEST_PLAIN = 32 << 10;
  private static final String PLAIN = ".metadata.json";
  private static final String COMPRESSED = ".gz" + PLAIN;

  /** {@code location} is where it goes if it is small. */
  public static MetadataFile of(String location, byte[] json) {
    if (json.length <= LARGEST_PLAIN) {
      return new MetadataFile(location, json);
    }
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (OutputStream compressing = new GZIPOutputStream(content)) {
      compressing.write(json);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return new MetadataFile(
        location.substring(0, location.length() - PLAIN.length()) + COMPRESSED,
        content.toByteArray());
  }

  /** Without its stamp. */
  public byte[] json() {
    if (!location.endsWith(COMPRESSED)) {
      return Stamp.without(content);
    }
    try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(content))) {
      return Stamp.without(json.readAllBytes());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public Optional<Stamp> stamp() {
    try {
      return stampIn(location, new ByteArrayInputStream(content));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** It reads only the file's beginning. */
  public static Optional<Stamp> stampIn(String location, InputStream file) throws IOException {
    try {
      return Stamp.of(
          (location.endsWith(COMPRESSED) ? new GZIPInputStream(file) : file)
              .readNBytes(Stamp.MOST_BYTES));
    } catch (ZipException | EOFException damaged) {
      return Optional.empty();
    }
  }

  public TableMetadata parse() {
    return TableMetadataParser.fromJson(location, new String(json(), UTF_8));
  }
}
