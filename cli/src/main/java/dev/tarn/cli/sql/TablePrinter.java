package dev.tarn.cli.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prints aligned columns. The widths come from a first page of rows, so that memory stays bounded;
 * a longer value on a later page widens its column from that page on.
 */
final class TablePrinter implements RowSink {
  private static final int PAGE_ROWS = 1_000;
  private static final int PAGE_CHARACTERS = 1 << 22;

  /** One huge value must not pad every other row to its length. */
  private static final int MAX_PADDED_WIDTH = 200;

  private final Output output;
  private final List<String[]> page = new ArrayList<>();
  private List<Heading> headings = List.of();
  private int[] widths = {};
  private long pageCharacters;
  private long rows;
  private boolean headed;

  TablePrinter(Output output) {
    this.output = output;
  }

  @Override
  public void begin(List<Heading> headings) {
    this.headings = headings;
    widths = new int[headings.size()];
    widen(names());
  }

  @Override
  public void row(List<@Nullable String> values) {
    String[] cells = new String[values.size()];
    for (int column = 0; column < cells.length; column++) {
      String value = values.get(column);
      cells[column] = value == null ? "" : Printable.line(value);
      pageCharacters += cells[column].length();
    }
    widen(cells);
    page.add(cells);
    rows++;
    if (page.size() == PAGE_ROWS || pageCharacters >= PAGE_CHARACTERS) {
      printPage();
    }
  }

  @Override
  public void end() {
    printPage();
    output.print(rows == 1 ? "(1 row)\n" : "(" + rows + " rows)\n");
  }

  private String[] names() {
    return headings.stream().map(heading -> Printable.line(heading.name())).toArray(String[]::new);
  }

  private void widen(String[] cells) {
    for (int column = 0; column < cells.length; column++) {
      int width = Math.min(Printable.width(cells[column]), MAX_PADDED_WIDTH);
      widths[column] = Math.max(widths[column], width);
    }
  }

  private void printPage() {
    if (!headed) {
      headed = true;
      print(names());
      output.print(
          Arrays.stream(widths)
              .mapToObj(width -> "-".repeat(width + 2))
              .collect(joining("+", "", "\n")));
    }
    page.forEach(this::print);
    page.clear();
    pageCharacters = 0;
  }

  private void print(String[] cells) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < cells.length; column++) {
      String padding = " ".repeat(Math.max(0, widths[column] - Printable.width(cells[column])));
      line.append(column == 0 ? " " : " | ");
      if (headings.get(column).kind() == Heading.Kind.NUMBER && !headings.get(column).array()) {
        line.append(padding).append(cells[column]);
      } else {
        line.append(cells[column]).append(column == cells.length - 1 ? "" : padding);
      }
    }
    output.print(line.append('\n'));
  }
}
