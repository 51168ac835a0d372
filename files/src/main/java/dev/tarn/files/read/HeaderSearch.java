package dev.tarn.files.read;

import static java.util.stream.Collectors.toSet;

import dev.tarn.files.ColumnNames;
import dev.tarn.files.LoadOptions;
import java.util.List;
import java.util.Set;

/** Finds the first row of a table among the titles and notes that people put above it. */
final class HeaderSearch {
  private static final int MAX_TITLE_ROWS = 50;

  private final List<TextRow> rows;
  private final LoadOptions options;
  private final Set<String> expected;

  /**
   * Prepares to search the first rows of a file.
   *
   * @param columns the names of the table's columns, if it exists
   */
  HeaderSearch(List<TextRow> sample, LoadOptions options, List<String> columns) {
    int skip = options.skip().orElse(0);
    this.rows = sample.stream().filter(row -> row.line() > skip && !row.isBlank()).toList();
    this.options = options;
    this.expected = columns.stream().map(ColumnNames::essence).collect(toSet());
  }

  /** The rows from the table's first on, without the blank ones. */
  List<TextRow> table() {
    if (rows.isEmpty() || options.skip().isPresent() || !options.header().orElse(true)) {
      return rows;
    }
    int last = Math.min(rows.size() - 1, MAX_TITLE_ROWS);
    int byName = 0;
    int byShape = 0;
    for (int i = 1; i <= last; i++) {
      byName = matches(rows.get(i)) > matches(rows.get(byName)) ? i : byName;
      byShape = followsTitles(i) ? i : byShape;
    }
    // One cell of data that happens to spell a column's name does not make a header.
    TextRow named = rows.get(byName);
    return rows.subList(matches(named) * 2 > named.filled() ? byName : byShape, rows.size());
  }

  /** How many of the row's cells name a column of the table. */
  int matches(TextRow row) {
    return (int)
        row.texts()
            .filter(text -> !text.isEmpty() && !expected.isEmpty())
            .map(ColumnNames::essence)
            .filter(expected::contains)
            .distinct()
            .count();
  }

  private boolean followsTitles(int index) {
    TextRow header = rows.get(index);
    TextRow above = rows.get(index - 1);
    boolean setOff = header.line() > above.line() + Math.max(1, above.raw().lines().count());
    if (header.problem().isPresent() || (header.hasValue() && !setOff)) {
      return false;
    }
    List<TextRow> titles = rows.subList(0, index);
    int widest = titles.stream().mapToInt(TextRow::filled).max().orElseThrow();
    boolean narrower = setOff ? widest < header.filled() : widest * 2 <= header.filled();
    // An index column, as pandas writes one, leaves the header's first cell empty.
    boolean indexed = above.text(0).isEmpty() && above.filled() == header.extent() - 1;
    List<TextRow> body = rows.subList(index + 1, rows.size());
    long fitting =
        body.stream().filter(row -> row.filled() > widest || isLongerThan(row, titles)).count();
    return narrower && !indexed && fitting * 2 >= body.size() && (setOff || !body.isEmpty());
  }

  private static boolean isLongerThan(TextRow row, List<TextRow> titles) {
    return titles.stream().allMatch(title -> title.cells().size() < row.cells().size());
  }
}
