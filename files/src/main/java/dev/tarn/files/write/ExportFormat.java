package dev.tarn.files.write;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.files.FileFormat;
import dev.tarn.files.OptionValues;
import dev.tarn.files.PostgresFormat;
import dev.tarn.files.PostgresFormat.Form;
import java.util.Optional;

/** What {@code COPY … TO} writes. */
public sealed interface ExportFormat {
  /** Exactly what PostgreSQL would write. */
  record Postgres(PostgresFormat format) implements ExportFormat {}

  /**
   * CSV or TSV for other programs: with a header unless told otherwise, and booleans spelled out.
   *
   * @param guardsFormulas whether text that a spreadsheet would run is marked as text
   */
  record Sheet(PostgresFormat format, boolean guardsFormulas) implements ExportFormat {}

  /** An array of objects, or one object on each line. */
  record Json(boolean array) implements ExportFormat {}

  /** Parquet, with the codec that compresses its pages. */
  record Parquet(Codec compression) implements ExportFormat {
    /** The codecs that other readers know. */
    public enum Codec {
      SNAPPY,
      ZSTD,
      GZIP,
      UNCOMPRESSED
    }
  }

  /**
   * Takes its options out of {@code values}.
   *
   * @param byExtension what the file's name promises; absent for a stream
   */
  static ExportFormat from(OptionValues values, Optional<FileFormat> byExtension) {
    Optional<String> named = values.copy().word("format");
    if (named.isPresent() ? PostgresFormat.isForm(named.get()) : byExtension.isEmpty()) {
      return new Postgres(PostgresFormat.from(values, Form.TEXT, false));
    }
    String allowed = "text, csv, binary, tsv, json, jsonl or parquet";
    FileFormat format =
        values
            .word("format")
            .map(
                word ->
                    FileFormat.named(word)
                        .orElseThrow(() -> OptionValues.invalid("format", word, allowed)))
            .orElseGet(byExtension::orElseThrow);
    return switch (format) {
      case CSV, TSV -> {
        values
            .withDefault("header", "true")
            .withDefault("delimiter", format == FileFormat.CSV ? "," : "\t");
        boolean guardsFormulas = values.flag("spreadsheet").orElse(false);
        yield new Sheet(PostgresFormat.from(values, Form.CSV, false), guardsFormulas);
      }
      case JSON, JSONL -> new Json(format == FileFormat.JSON);
      case PARQUET ->
          new Parquet(
              values.choice("compression", Parquet.Codec.class).orElse(Parquet.Codec.SNAPPY));
      case AVRO, EXCEL ->
          throw new TarnException(
                  ErrorCode.NOT_SUPPORTED,
                  "COPY TO does not write %s",
                  format == FileFormat.AVRO ? "Avro" : "Excel")
              .withHint("It writes %s.", allowed);
    };
  }

  /** Whether the protocol must announce it as binary. */
  default boolean isBinary() {
    return this instanceof Parquet
        || (this instanceof Postgres postgres && postgres.format().form() == Form.BINARY);
  }
}
