package dev.tarn.cli;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how to read the files of a load. Each is also an option of COPY. */
final class LoadFlags {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "csv, tsv, json, jsonl, parquet, avro or excel. Default: auto")
  String format = "auto";

  @Option(
      names = "--header",
      negatable = true,
      description = "Whether the first row names the columns.")
  @Nullable Boolean header;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "What separates fields, such as ; or tab.")
  @Nullable String delimiter;

  @Option(
      names = "--quote",
      paramLabel = "CHAR",
      description = "What quotes a field, or '' for nothing. Default: \"")
  @Nullable String quote;

  @Option(
      names = "--escape",
      paramLabel = "CHAR",
      description = "What stands before a quote within quotes. Default: the quote")
  @Nullable String escape;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Such as latin1, win1251 or Shift_JIS.")
  @Nullable String encoding;

  @Option(
      names = "--null",
      paramLabel = "TEXT",
      description = "A text that means NULL, such as NA.")
  @Nullable String nullText;

  @Option(
      names = "--date-order",
      paramLabel = "ORDER",
      description = "dmy or mdy: how to read 01/02/2026.")
  @Nullable String dateOrder;

  @Option(
      names = "--decimal",
      paramLabel = "MARK",
      description = "point or comma: what stands before a fraction.")
  @Nullable String decimal;

  @Option(names = "--skip", paramLabel = "N", description = "The number of lines above the header.")
  @Nullable String skip;

  @Option(
      names = "--footer",
      paramLabel = "N",
      description = "The number of rows at the end to leave out.")
  @Nullable String footer;

  @Option(
      names = "--sheet",
      paramLabel = "NAME",
      description = "The sheet of a workbook. Default: the first")
  @Nullable String sheet;

  @Option(
      names = "--text",
      paramLabel = "COLUMN",
      description = "Keeps a column of a new table as text. May be repeated.")
  List<String> textColumns = new ArrayList<>();

  @Option(
      names = "--ignore-unknown-columns",
      description = "Leaves out the columns that the table lacks.")
  boolean ignoreUnknownColumns;

  @Option(
      names = "--bad-rows",
      paramLabel = "FILE",
      description = "Writes bad rows to this file, as JSON Lines, and loads the rest.")
  @Nullable String badRows;

  /** The flags that were given, under COPY's names for them. */
  Map<String, List<String>> asOptions() {
    Map<String, List<String>> options = new LinkedHashMap<>();
    put(options, "format", format);
    put(options, "header", header);
    put(options, "delimiter", delimiter);
    put(options, "quote", quote);
    put(options, "escape", escape);
    put(options, "encoding", encoding);
    put(options, "null", nullText);
    put(options, "date_order", dateOrder);
    put(options, "decimal", decimal);
    put(options, "skip", skip);
    put(options, "footer", footer);
    put(options, "sheet", sheet);
    put(options, "ignore_unknown_columns", ignoreUnknownColumns);
    put(options, "bad_rows", badRows);
    if (!textColumns.isEmpty()) {
      options.put("text", textColumns);
    }
    return options;
  }

  private static void put(Map<String, List<String>> options, String name, @Nullable Object value) {
    if (value != null) {
      options.put(name, List.of(value.toString()));
    }
  }
}
