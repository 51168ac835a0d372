package dev.tarn.table.external;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadataParser;

/** Metadata files that are registered as they lie. */
public final class ForeignMetadata {
  private ForeignMetadata() {}

  static boolean isCompressed(String location) {
    return TableMetadataParser.Codec.fromFileName(location) != TableMetadataParser.Codec.NONE;
  }

  /** The parser's own message may quote the file, which need not be the caller's to read. */
  public static <T> T parse(String location, String kind, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (RuntimeException failure) {
      throw new TarnException(
              ErrorCode.BAD_FILE_FORMAT,
              "%s is not the metadata file of an Iceberg %s",
              location,
              kind)
          .causedBy(failure);
    }
  }
}
