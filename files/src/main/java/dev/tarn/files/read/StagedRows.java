package dev.tarn.files.read;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tarn.files.Scratch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A working file of rows that Java has split into cells, each with its place in the user's file. It
 * is JSON Lines, in which every text and NULL survive and late rows may bring new fields.
 */
final class StagedRows implements AutoCloseable {
  /** The most characters that a row may have, in any format. */
  static final int MAX_ROW_LENGTH = 16 << 20;

  // JSON may spend six bytes on a character.
  private static final long MAX_STAGED_BYTES = 7L * MAX_ROW_LENGTH;
  private static final int USUAL_STAGED_BYTES = 16 << 20;
  private static final int SHOWN_LENGTH = 100_000;
  private static final JsonFactory JSON = new JsonFactory().setRootValueSeparator("\n");

  private final Path path;
  private final JsonGenerator out;
  private final List<String> keys = new ArrayList<>();
  private long rows;
  private boolean hasLongRow;

  StagedRows(Scratch scratch) {
    path = scratch.newFile();
    try {
      out = JSON.createGenerator(new BufferedOutputStream(Files.newOutputStream(path), 1 << 16));
    } catch (IOException failure) {
      throw Scratch.failed(failure);
    }
  }

  Path path() {
    return path;
  }

  void add(long line, List<? extends @Nullable String> cells) {
    long length = 0;
    for (String cell : cells) {
      if (cell != null && Encodings.isBroken(cell)) {
        addMalformed(
            line,
            Part.BROKEN_TEXT,
            cells.stream().map(text -> Objects.toString(text, "")).collect(joining("\t")));
        return;
      }
      length += cell == null ? 0 : cell.length();
    }
    if (length > MAX_ROW_LENGTH) {
      addMalformed(line, tooLong(), "");
      return;
    }
    hasLongRow |= length > USUAL_STAGED_BYTES / 7;
    while (keys.size() < cells.size()) {
      keys.add(Part.cell(keys.size()));
    }
    try {
      out.writeStartObject();
      out.writeNumberField("position", rows++);
      out.writeNumberField("line", line);
      for (int i = 0; i < cells.size(); i++) {
        String cell = cells.get(i);
        if (cell != null) {
          out.writeStringField(keys.get(i), cell);
        }
      }
      out.writeEndObject();
    } catch (IOException failure) {
      throw Scratch.failed(failure);
    }
  }

  void addMalformed(long line, String problem, String raw) {
    try {
      out.writeStartObject();
      out.writeNumberField("position", rows++);
      out.writeNumberField("line", line);
      out.writeStringField("problem", Encodings.mended(problem));
      String shown = raw.substring(0, Math.min(raw.length(), SHOWN_LENGTH));
      out.writeStringField("raw", Encodings.mended(shown));
      out.writeEndObject();
    } catch (IOException failure) {
      throw Scratch.failed(failure);
    }
  }

  static String tooLong() {
    return "the row is longer than the limit of " + MAX_ROW_LENGTH + " characters";
  }

  /** Whether DuckDB needs its larger buffers, which cost memory, for this file. */
  boolean hasLongRow() {
    return hasLongRow;
  }

  /** Scans staged files whose cells are text. */
  static Part.Scan scan(int fields, boolean hasLongRow) {
    return new Part.Scan(
        "SELECT CAST(file_index AS INTEGER) AS file, * FROM read_json(",
        ", format = 'newline_delimited', records = true, compression = 'none',"
            + " hive_partitioning = false, maximum_object_size = "
            + (hasLongRow ? MAX_STAGED_BYTES : USUAL_STAGED_BYTES)
            + ", columns = {position: 'BIGINT', line: 'BIGINT', problem: 'VARCHAR', raw: 'VARCHAR', "
            + Part.each(fields, i -> Part.cell(i) + ": 'VARCHAR'")
            + "})",
        true);
  }

  /** Scans staged files whose cells are JSON, and gives each also as text. */
  static Part.Scan scanJson(int fields, boolean hasLongRow) {
    String both =
        Part.each(
            fields,
            i ->
                String.format(
                    "%1$s AS %2$s, CASE WHEN starts_with(%1$s, '\"')"
                        + " THEN json_extract_string(%1$s, '$') ELSE %1$s END AS %1$s",
                    Part.cell(i), Part.json(i)));
    return scan(fields, hasLongRow)
        .within("SELECT file, position, line, problem, raw, " + both + " FROM (", ")");
  }

  @Override
  public void close() {
    try {
      out.close();
    } catch (IOException failure) {
      throw Scratch.failed(failure);
    }
  }
}
