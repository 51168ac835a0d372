package dev.tarn.cli.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prints CSV with a header as PostgreSQL's COPY does: NULL is nothing, and empty text is quoted.
 */
final class CsvPrinter implements RowSink {
  private final Output output;
  private final StringBuilder line = new StringBuilder();

  CsvPrinter(Output output) {
    this.output = output;
  }

  @Override
  public void begin(List<Heading> headings) {
    row(headings.stream().<@Nullable String>map(Heading::name).toList());
  }

  @Override
  public void row(List<@Nullable String> values) {
    line.setLength(0);
    for (int column = 0; column < values.size(); column++) {
      String value = values.get(column);
      line.append(column == 0 ? "" : ",");
      if (value != null) {
        line.append(needsQuotes(value) ? '"' + value.replace("\"", "\"\"") + '"' : value);
      }
    }
    output.print(line.append('\n'));
  }

  private static boolean needsQuotes(String value) {
    for (int i = 0; i < value.length(); i++) {
      char c = value.charAt(i);
      if (c == ',' || c == '"' || c == '\n' || c == '\r') {
        return true;
      }
    }
    // Alone on a line, a backslash and a dot would end the data of a COPY.
    return value.isEmpty() || value.equals("\\.");
  }
}
