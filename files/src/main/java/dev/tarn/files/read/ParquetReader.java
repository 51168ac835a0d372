package dev.tarn.files.read;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.List;

/** Opens a Parquet file, which DuckDB reads directly. */
final class ParquetReader {
  private static final String OPTIONS = ", hive_partitioning = false)";

  private ParquetReader() {}

  /** With {@code verified}, reads every page first, so that damage is laid to the right file. */
  static Part read(InputFile file, boolean verified, ReadContext context) {
    String scan = "FROM read_parquet(" + Quoting.literal("" + file.data()) + OPTIONS;
    List<Column> columns;
    try {
      columns = context.session().describe(scan);
      if (verified) {
        context.session().list("SELECT max(hash(COLUMNS(*))) " + scan, row -> true);
      }
    } catch (TarnException failure) {
      context.session().cancellation().check();
      throw failure.code() == ErrorCode.OUT_OF_MEMORY ? failure : file.damaged("Parquet", failure);
    }
    List<Field> fields =
        columns.stream()
            .map(column -> new Field(column.name(), Field.Kind.NATIVE, column.type()))
            .toList();
    return Part.of(
        file,
        file.data(),
        new Part.Layout(fields, scan(file, fields), false, Part.Point.DECIMAL, "row"));
  }

  private static Part.Scan scan(InputFile file, List<Field> fields) {
    // A column of the file can hide DuckDB's virtual one. Rows are then counted, which works
    // only for a file by itself, and the alias keeps it from being merged with others.
    boolean hidden =
        fields.stream().anyMatch(field -> field.name().matches("(?i)file_index|file_row_number"));
    String place =
        hidden
            ? "0 AS file, row_number() OVER () AS line"
            : "CAST(file_index AS INTEGER) AS file, file_row_number + 1 AS line";
    String cells = Part.each(fields.size(), Part::cell);
    String alias = hidden ? Quoting.identifier("" + file.data()) : "parquet";
    return new Part.Scan(
        "SELECT "
            + place
            + ", line AS position, CAST(NULL AS VARCHAR) AS problem, CAST(NULL AS VARCHAR) AS raw, "
            + cells
            + " FROM read_parquet(",
        OPTIONS + " AS " + alias + "(" + cells + ")",
        true);
  }
}
