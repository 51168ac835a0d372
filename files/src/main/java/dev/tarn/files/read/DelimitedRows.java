package dev.tarn.files.read;

import static java.util.stream.Collectors.joining;

import dev.tarn.files.read.Lines.Line;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Splits CSV into rows. It agrees with DuckDB's strict reader wherever that succeeds, and beyond
 * that knows physical lines and carries on after a malformed row.
 */
final class DelimitedRows implements TextRow.Reader {
  /**
   * How a file separates and quotes.
   *
   * @param quote empty where nothing is quoted
   * @param padded whether spaces follow each delimiter
   */
  record Syntax(char delimiter, String quote, Optional<Character> escape, boolean padded) {}

  private final Lines lines;
  private final Syntax syntax;
  private final List<Line> continuation = new ArrayList<>();
  private String text = "";
  private String end = "";
  private int position;
  private long length;

  DelimitedRows(Reader in, Syntax syntax) {
    this.lines = new Lines(in);
    this.syntax = syntax;
  }

  @Override
  public @Nullable TextRow next() throws IOException {
    Line first = lines.next();
    if (first == null) {
      return null;
    }
    continuation.clear();
    length = 0;
    moveTo(first);
    List<@Nullable String> cells = new ArrayList<>();
    Optional<String> problem = split(cells);
    if (problem.isPresent()) {
      // One stray quote must not swallow the good rows below it.
      lines.giveBack(continuation);
      return new TextRow(first.number(), cells, first.text(), problem);
    }
    return new TextRow(first.number(), cells, raw(first), problem);
  }

  private String raw(Line first) {
    return continuation.isEmpty()
        ? first.text()
        : continuation.stream().map(Line::text).collect(joining("\n", first.text() + "\n", ""));
  }

  private Optional<String> split(List<@Nullable String> cells) throws IOException {
    for (; position <= text.length(); position++) {
      if (syntax.padded()) {
        skipSpaces();
      }
      int start = position;
      if (!opensQuote()) {
        cells.add(bare(start));
        continue;
      }
      // Tab-separated files seldom quote, so a quote that makes no sense as one is text.
      boolean mayBeText = syntax.delimiter() == '\t' && continuation.isEmpty();
      Line current = new Line(0, text, end);
      String value = quoted();
      skipSpaces();
      if (value != null
          && (position == text.length() || text.charAt(position) == syntax.delimiter())) {
        cells.add(value);
      } else if (mayBeText) {
        lines.giveBack(continuation);
        continuation.clear();
        length = 0;
        moveTo(current);
        cells.add(bare(start));
      } else {
        boolean closed = value != null && continuation.isEmpty();
        String fault =
            closed ? "has text after its closing quote" : "opens a quote that is not closed";
        return Optional.of("field " + (cells.size() + 1) + " " + fault);
      }
    }
    return length > StagedRows.MAX_ROW_LENGTH
        ? Optional.of(StagedRows.tooLong())
        : Optional.empty();
  }

  private @Nullable String bare(int start) {
    int stop = text.indexOf(syntax.delimiter(), start);
    position = stop < 0 ? text.length() : stop;
    return position == start ? null : text.substring(start, position);
  }

  // DuckDB allows one space before a quote, and no more.
  private boolean opensQuote() {
    int at = isSpace(position) ? position + 1 : position;
    boolean opens = !syntax.quote().isEmpty() && text.startsWith(syntax.quote(), at);
    if (opens) {
      position = at + 1;
    }
    return opens;
  }

  /** Reads past the closing quote. Returns null if there is none. */
  private @Nullable String quoted() throws IOException {
    char quote = syntax.quote().charAt(0);
    char escape = syntax.escape().orElse(quote);
    StringBuilder value = new StringBuilder();
    while (true) {
      while (position < text.length()) {
        char c = text.charAt(position++);
        boolean escapes =
            c == escape
                && position < text.length()
                && (text.charAt(position) == quote || text.charAt(position) == escape);
        if (!escapes && c == quote) {
          return value.toString();
        }
        value.append(escapes ? text.charAt(position++) : c);
      }
      Line line = length > StagedRows.MAX_ROW_LENGTH ? null : lines.next();
      if (line == null) {
        return null;
      }
      value.append(end);
      continuation.add(line);
      moveTo(line);
    }
  }

  private void moveTo(Line line) {
    text = line.text();
    end = line.end();
    position = 0;
    length += text.length() + end.length();
  }

  private boolean isSpace(int at) {
    return at < text.length() && text.charAt(at) == ' ' && syntax.delimiter() != ' ';
  }

  private void skipSpaces() {
    while (isSpace(position)) {
      position++;
    }
  }

  @Override
  public void close() throws IOException {
    lines.close();
  }
}
