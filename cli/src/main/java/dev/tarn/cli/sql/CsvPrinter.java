package dev.tarn.cli.sql;

import dev.tarn.common.Formulas;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Prints CSV with a header as PostgreSQL's COPY does: NULL is nothing, and empty text is quoted.
 */
final class CsvPrinter implements RowSink {
  private final Output output;
  private final StringBuilder line = new StringBuilder();

  private final boolean guardsFormulas;
  private List<Heading> headings = List.of();

  CsvPrinter(Output output, boolean guardsFormulas) {
    this.output = output;
    this.guardsFormulas = guardsFormulas;
  }

  @Override
  public void begin(List<Heading> headings) {
    this.headings = headings;
    print(headings.stream().<@Nullable String>map(Heading::name).toList(), column -> true);
  }

  @Override
  public void row(List<@Nullable String> values) {
    print(values, column -> headings.get(column).kind() == Heading.Kind.TEXT);
  }

  private void print(List<@Nullable String> values, IntPredicate isText) {
    line.setLength(0);
    for (int column = 0; column < values.size(); column++) {
      String value = values.get(column);
      line.append(column == 0 ? "" : ",");
      if (value != null) {
        value = guardsFormulas && isText.test(column) ? Formulas.guarded(value) : value;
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
