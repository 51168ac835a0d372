package dev.tarn.table.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.Quoting;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.storage.Checksum;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;

/**
 * What the name of one of Tarn's data files tells: the schema that it was written under. A file
 * whose schema is known is read by name, which DuckDB plans much better than a read by field id.
 *
 * @param fingerprint of the schema's ids, names and types; empty for another engine's file
 */
public record FileName(String fingerprint, RowLineage lineage) {
  public static final FileName FOREIGN = new FileName("", RowLineage.NONE);

  private static final String PREFIX = "/tarn-";
  private static final int LENGTH = 16;
  private static final Cache<Schema, String> FINGERPRINTS =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  public static String fingerprintOf(Schema schema) {
    return FINGERPRINTS.get(
        schema,
        unused ->
            UUID.nameUUIDFromBytes(shape(schema.asStruct()).getBytes(UTF_8))
                .toString()
                .replace("-", "")
                .substring(0, LENGTH));
  }

  /** All of a type that decides how its values are laid out in a file. */
  static String shape(Type type) {
    return Fields.children(type).stream()
        .map(field -> field.fieldId() + Quoting.identifier(field.name()) + shape(field.type()))
        .collect(
            joining(
                ",", (type.isNestedType() ? type.typeId().name() : type.toString()) + "<", ">"));
  }

  public static boolean isForeign(String location) {
    return !location.startsWith(PREFIX, location.lastIndexOf('/'));
  }

  /** The schema that one of Tarn's files was written under, if the version still knows it. */
  public static Optional<Schema> schemaOf(String location, TableMetadata version) {
    String fingerprint = parse(location).fingerprint();
    return version.schemas().stream()
        .filter(schema -> fingerprintOf(schema).equals(fingerprint))
        .findFirst();
  }

  static FileName parse(String location) {
    int start = location.lastIndexOf('/') + PREFIX.length();
    if (isForeign(location) || location.length() <= start + LENGTH) {
      return FOREIGN;
    }
    return new FileName(
        location.substring(start, start + LENGTH),
        RowLineage.marked(location.charAt(start + LENGTH)));
  }

  /** The name for this finished file, with a UUID that no file has had. */
  public String of(Path file, String uuid) {
    return PREFIX.substring(1) + fingerprint + lineage.mark() + uuid + Checksum.suffixOf(file);
  }
}
