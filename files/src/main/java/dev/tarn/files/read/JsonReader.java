package dev.tarn.files.read;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.files.ColumnNames;
import dev.tarn.files.FileFormat;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.read.Lines.Line;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Opens JSON and JSON Lines. DuckDB's own reader takes decimal numbers through a double, so the
 * files are staged with every number as it was written.
 */
final class JsonReader {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();
  private static final int MAX_KEYS = 10_000;
  private static final int DOUBLE_DIGITS = 15;
  private static final String NOT_AN_OBJECT = "the row is not a JSON object";

  private enum Seen {
    STRING,
    NUMBER,
    BOOLEAN,
    NESTED
  }

  /**
   * A key of the rows.
   *
   * @param taken whether it fills a struct, list or map, for which DuckDB takes the JSON apart
   */
  private record Key(int index, Set<Seen> seen, boolean taken, JsonShape shape) {}

  private final ReadContext context;
  private final LoadOptions options;
  private final Set<String> nestedColumns;
  private final Map<String, Key> keys = new LinkedHashMap<>();
  private final List<InputFile> files = new ArrayList<>();
  private final List<Path> data = new ArrayList<>();
  private final boolean structs;
  private boolean hasLongRow;

  JsonReader(ReadContext context, LoadOptions options, List<Column> columns, boolean structs) {
    this.structs = structs;
    this.context = context;
    this.options = options;
    this.nestedColumns =
        columns.stream()
            .filter(column -> !(column.type() instanceof Simple))
            .filter(column -> !(column.type() instanceof SqlType.Varchar))
            .map(column -> ColumnNames.essence(column.name()))
            .collect(toSet());
  }

  void add(InputFile file, FileFormat format) throws IOException {
    Optional<Charset> given = options.encoding();
    Charset charset =
        given.isPresent() ? given.get() : Encodings.detect(file, Long.MAX_VALUE, context);
    boolean byLine = hasObjectPerLine(file, charset, format);
    try (StagedRows staged = new StagedRows(context.scratch());
        Reader in = Encodings.reader(file.open("Reading", context), charset)) {
      if (byLine) {
        readLines(new Lines(in), staged);
      } else {
        readDocument(file, in, staged);
      }
      hasLongRow |= staged.hasLongRow();
      files.add(file);
      data.add(staged.path());
    }
  }

  /** One part for all the files, since JSON's rows need not agree on their keys anyway. */
  Optional<Part> finish() {
    if (files.isEmpty()) {
      return Optional.empty();
    }
    List<Field> fields = new ArrayList<>();
    keys.forEach((name, key) -> fields.add(field(name, key)));
    Part.Scan scan = StagedRows.scanJson(Math.max(fields.size(), 1), hasLongRow);
    return Optional.of(
        new Part(files, data, new Part.Layout(fields, scan, false, Part.Point.DECIMAL, "line")));
  }

  private Field field(String name, Key key) {
    Set<Seen> seen = key.seen();
    if (structs && seen.equals(Set.of(Seen.NESTED))) {
      return new Field(name, Field.Kind.JSON_TREE, key.shape().type());
    } else if (seen.contains(Seen.NESTED)) {
      return new Field(name, Field.Kind.JSON_VALUE, Simple.JSONB);
    } else if (seen.size() > 1) {
      return new Field(name, Field.Kind.JSON_VALUE, Simple.TEXT);
    } else if (seen.contains(Seen.BOOLEAN)) {
      return new Field(name, Field.Kind.JSON_VALUE, Simple.BOOLEAN);
    }
    return Field.untyped(
        name, seen.contains(Seen.NUMBER) ? Field.Kind.JSON_NUMBER : Field.Kind.JSON_STRING);
  }

  private static boolean hasObjectPerLine(InputFile file, Charset charset, FileFormat format)
      throws IOException {
    try (Lines lines = new Lines(Encodings.reader(Files.newInputStream(file.data()), charset))) {
      for (Line line = lines.next(); line != null; line = lines.next()) {
        String text = line.text().strip();
        if (!text.isEmpty()) {
          return (text.startsWith("{") && text.endsWith("}"))
              || (format == FileFormat.JSONL && !text.startsWith("[") && !text.equals("{"));
        }
      }
    }
    throw file.refused("is empty");
  }

  private void readLines(Lines lines, StagedRows staged) throws IOException {
    for (Line line = lines.next(); line != null; line = lines.next()) {
      if (line.text().length() > StagedRows.MAX_ROW_LENGTH) {
        staged.addMalformed(line.number(), StagedRows.tooLong(), line.text());
      } else if (!line.text().isBlank()) {
        readLine(line, staged);
      }
    }
  }

  private void readLine(Line line, StagedRows staged) throws IOException {
    int known = keys.size();
    String problem = NOT_AN_OBJECT;
    try (JsonParser parser = JSON.createParser(line.text())) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        Map<String, Cell> row = readObject(parser);
        if (parser.nextToken() == null) {
          stage(line.number(), row, staged);
          return;
        }
        problem = "the line goes on after its JSON object";
      }
    } catch (JsonProcessingException malformed) {
      problem = describe(malformed);
    }
    // A row that is set aside must not leave columns behind.
    keys.values().removeIf(key -> key.index() >= known);
    staged.addMalformed(line.number(), problem, line.text());
  }

  private void readDocument(InputFile file, Reader in, StagedRows staged) throws IOException {
    try (JsonParser parser = JSON.createParser(in)) {
      try {
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
          if (token != JsonToken.START_ARRAY) {
            readElement(parser, staged);
            continue;
          }
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            readElement(parser, staged);
          }
        }
      } catch (JsonProcessingException malformed) {
        throw new TarnException(
                ErrorCode.BAD_FILE_FORMAT,
                "%s, line %d: %s",
                file.label(),
                parser.currentLocation().getLineNr(),
                describe(malformed))
            .causedBy(malformed);
      }
    }
  }

  private void readElement(JsonParser parser, StagedRows staged) throws IOException {
    int line = parser.currentTokenLocation().getLineNr();
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      stage(line, readObject(parser), staged);
    } else {
      staged.addMalformed(line, NOT_AN_OBJECT, copy(parser, false, Optional.empty()));
    }
  }

  private static String describe(JsonProcessingException malformed) {
    String reason = String.valueOf(malformed.getOriginalMessage());
    // Jackson goes on to advise on its own settings.
    return "the JSON is not valid: "
        + reason.replaceFirst("(?s)\\s*[(:,][^(:,]*(\\[Source|`|Feature).*", "");
  }

  private record Cell(Key key, @Nullable Seen kind, @Nullable String json) {}

  private Map<String, Cell> readObject(JsonParser parser) throws IOException {
    Map<String, Cell> row = new HashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      Key key = keys.computeIfAbsent(name, this::newKey);
      if (row.put(name, readCell(parser, key)) != null) {
        throw new com.fasterxml.jackson.core.JsonParseException(
            parser, "key \"" + name + "\" occurs twice");
      }
    }
    return row;
  }

  private Key newKey(String name) {
    if (keys.size() == MAX_KEYS) {
      throw new TarnException(
          ErrorCode.TOO_MANY_COLUMNS, "the JSON rows have more than %d different keys", MAX_KEYS);
    }
    boolean taken = nestedColumns.contains(ColumnNames.essence(name));
    return new Key(keys.size(), EnumSet.noneOf(Seen.class), taken, new JsonShape());
  }

  private Cell readCell(JsonParser parser, Key key) throws IOException {
    JsonToken token = parser.nextToken();
    if (token.isStructStart()) {
      return new Cell(
          key,
          Seen.NESTED,
          copy(parser, key.taken(), structs ? Optional.of(key.shape().walk()) : Optional.empty()));
    }
    String text = parser.getText();
    if (token == JsonToken.VALUE_NULL || text.equals(options.nullText().orElse(null))) {
      return new Cell(key, null, null);
    } else if (token == JsonToken.VALUE_STRING) {
      char[] escaped = JsonStringEncoder.getInstance().quoteAsString(text);
      return new Cell(key, Seen.STRING, "\"" + new String(escaped) + "\"");
    }
    return new Cell(key, token.isBoolean() ? Seen.BOOLEAN : Seen.NUMBER, text);
  }

  private void stage(long line, Map<String, Cell> row, StagedRows staged) {
    @Nullable String[] cells = new String[keys.size()];
    for (Cell cell : row.values()) {
      if (cell.kind() != null) {
        cell.key().seen().add(cell.kind());
        cells[cell.key().index()] = cell.json();
      }
    }
    staged.add(line, Arrays.asList(cells));
  }

  /** The current value as JSON. In strings, long numbers get past DuckDB's JSON unrounded. */
  private static String copy(
      JsonParser parser, boolean quoteLongNumbers, Optional<JsonShape.Walk> walk)
      throws IOException {
    StringWriter json = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(json)) {
      do {
        if (walk.isPresent()) {
          walk.get().see(parser);
        }
        if (!parser.currentToken().isNumeric()) {
          out.copyCurrentEvent(parser);
        } else if (quoteLongNumbers && parser.getTextLength() > DOUBLE_DIGITS) {
          out.writeString(parser.getText());
        } else {
          out.writeNumber(parser.getText());
        }
      } while (!out.getOutputContext().inRoot() && parser.nextToken() != null);
    }
    return json.toString();
  }
}
