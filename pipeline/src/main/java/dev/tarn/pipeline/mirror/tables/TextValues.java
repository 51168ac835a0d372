package dev.tarn.pipeline.mirror.tables;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.schema.TableColumn;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * SQL that reads a source's rows, as {@link SourceColumn} describes them, exactly or not at all.
 */
public final class TextValues {
  private static final long LEAST_LINE_BYTES = 2 << 20;

  private TextValues() {}

  /** What a file must begin with, or else a first value could pass for a byte order mark. */
  public static byte[] header() {
    return new byte[] {'-', '\n'};
  }

  /** The name of a column in the mirror's own SQL, by its place in {@link Mapping#columns}. */
  public static String name(int place) {
    return "c" + place;
  }

  /**
   * A table function for a CSV file.
   *
   * @param leading the names and DuckDB's types of columns that precede the texts
   * @param parallel is faster, and fails if DuckDB takes a line within a value for a row
   */
  public static String csv(
      Path file, List<String> leading, int texts, long longestRow, boolean parallel) {
    long line = Math.max(LEAST_LINE_BYTES, longestRow + 1024);
    return "read_csv(%s, columns = {%s}, auto_detect = false, header = false, skip = 1, delim = ',', quote = '\"', escape = '\"', new_line = '\\n', allow_quoted_nulls = false, compression = 'none', hive_partitioning = false, max_line_size = %d, buffer_size = %d, parallel = %b)"
        .formatted(
            Quoting.literal(Duck.patternFor(file)),
            Stream.concat(
                    leading.stream(),
                    IntStream.range(0, texts).mapToObj(i -> name(i) + ": 'VARCHAR'"))
                .collect(joining(", ")),
            line,
            line + 4 * LEAST_LINE_BYTES,
            parallel);
  }

  /** The value of a text, in a column of the lake. */
  public static String cast(String text, TableColumn column) {
    String refusal =
        DuckErrors.raise(
            ErrorCode.DATA_EXCEPTION,
            "concat(%s, left(%s, 60), '\"')"
                .formatted(
                    Quoting.literal(
                        "column \""
                            + column.name()
                            + "\" of type "
                            + column.type().sqlName()
                            + " cannot hold the value \""),
                    text));
    if (!(column.type() instanceof SqlType.ArrayOf array)) {
      return scalar(text, column.type(), refusal);
    }
    String elements =
        """
        list_transform(regexp_extract_all(%s, '(?s)"(?:[^"\\\\]|\\\\.)*"|[^,{}"]+'), lambda written: \
        CASE WHEN starts_with(written, '"') THEN regexp_replace(written[2:-2], '(?s)\\\\(.)', '\\1', 'g') \
        ELSE nullif(written, 'NULL') END)"""
            .formatted(text);
    return "CASE WHEN NOT starts_with(%1$s, '{') OR starts_with(%1$s, '{{') THEN %2$s ELSE list_transform(%3$s, lambda item: %4$s) END"
        .formatted(text, refusal, elements, scalar("item", array.element(), refusal));
  }

  private static String scalar(String text, SqlType type, String refusal) {
    String stored = DuckTypes.sql(type);
    if (stored.equals("VARCHAR")) {
      return text;
    } else if (type == SqlType.Simple.BYTEA) {
      return "from_hex(substr(" + text + ", 3))";
    }
    return "coalesce(TRY_CAST(%s AS %s), CASE WHEN %s IS NOT NULL THEN %s END)"
        .formatted(respelled(text, type), stored, text, refusal);
  }

  private static String respelled(String text, SqlType type) {
    if (type == SqlType.Simple.TIME) {
      // DuckDB has this time of day, and Iceberg does not.
      return "nullif(" + text + ", '24:00:00')";
    } else if (type == SqlType.Simple.DATE
        || type == SqlType.Simple.TIMESTAMP
        || type == SqlType.Simple.TIMESTAMPTZ) {
      // DuckDB would take a trailing BC for a time zone, and ignore it.
      return "CASE WHEN ends_with(%1$s, ' BC') THEN regexp_replace(%1$s, '^(\\S+)(.*) BC$', '\\1 (BC)\\2') ELSE %1$s END"
          .formatted(text);
    }
    return text;
  }
}
