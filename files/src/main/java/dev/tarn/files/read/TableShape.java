package dev.tarn.files.read;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.files.LoadOptions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where the table in a CSV file or a sheet starts, and what its columns are called.
 *
 * @param first the header, or else the first row of data
 * @param headers empty texts if it has no header
 */
record TableShape(TextRow first, boolean hasHeader, List<String> headers) {
  static final int SAMPLE_ROWS = 200;

  private static final Pattern TOTALS =
      Pattern.compile("(?i)((grand |sub)?totals?|sum|summe|gesamt|totaal|totale):?");

  static List<TextRow> sample(TextRow.Reader rows, LoadOptions options) throws IOException {
    List<TextRow> sample = new ArrayList<>();
    for (TextRow row = rows.next(); row != null && sample.size() < SAMPLE_ROWS; row = rows.next()) {
      if (row.line() > options.skip().orElse(0) && !row.isBlank()) {
        sample.add(row);
      }
    }
    return sample;
  }

  static TableShape of(
      InputFile file, List<TextRow> sample, LoadOptions options, List<String> columns) {
    HeaderSearch search = new HeaderSearch(sample, options, columns);
    List<TextRow> table = search.table();
    if (table.isEmpty()) {
      throw file.refused(
          options.skip().isPresent() ? "is empty past the skipped lines" : "is empty");
    }
    TextRow first = table.get(0);
    Optional<String> problem =
        Encodings.isBroken(first.raw()) ? Optional.of(Part.BROKEN_TEXT) : first.problem();
    if (problem.isPresent()) {
      throw new TarnException(
          ErrorCode.BAD_FILE_FORMAT, "%s, line %d: %s", file.label(), first.line(), problem.get());
    }
    boolean hasHeader =
        options
            .header()
            .orElseGet(() -> search.matches(first) > 0 || isHeader(file, table, columns));
    // Delimiters at the end of a line make columns only if something stands in them.
    int used = table.stream().mapToInt(TextRow::extent).max().orElseThrow();
    int width = Math.min(first.cells().size(), Math.max(used, hasHeader ? 0 : columns.size()));
    List<String> headers =
        IntStream.range(0, width).mapToObj(i -> hasHeader ? first.text(i) : "").toList();
    return new TableShape(first, hasHeader, headers);
  }

  private static boolean isHeader(InputFile file, List<TextRow> table, List<String> columns) {
    TextRow first = table.get(0);
    List<TextRow> body = table.subList(1, table.size());
    boolean wordAboveValues =
        IntStream.range(0, first.cells().size())
            .filter(i -> !first.text(i).isEmpty() && !first.isValue(i))
            .anyMatch(i -> body.stream().filter(row -> row.isValue(i)).count() * 2 > body.size());
    if (wordAboveValues || !first.hasValue()) {
      return true;
    }
    if (columns.size() == first.cells().size()) {
      return false;
    }
    throw file.refused("starts with a row that could be a header or data, on line " + first.line())
        .withHint("Settle it with --header or --no-header (in COPY: header true or false).");
  }

  /** What a reader should tell the user about how it took the file. */
  Optional<String> remark(List<TextRow> sample, LoadOptions options) {
    if (options.header().isEmpty() && !hasHeader) {
      return Optional.of("it has no header, so its fields fill the columns in order");
    }
    return sample.get(0).line() < first.line()
        ? Optional.of("the header is on line " + first.line() + "; the text above it is skipped")
        : Optional.empty();
  }

  /** Fails if the table's last row sums up the others, which would count everything twice. */
  void checkLastRow(InputFile file, TextRow last, List<TextRow> sample, LoadOptions options) {
    Predicate<TextRow> isTotals =
        row ->
            row.texts()
                .filter(text -> !text.isEmpty())
                .limit(1)
                .anyMatch(TOTALS.asMatchPredicate());
    long values = IntStream.range(0, last.cells().size()).filter(last::isValue).count();
    if (options.footer().isEmpty()
        && isTotals.test(last)
        && values > 0
        && values == last.filled() - 1
        && sample.stream().filter(row -> !row.cells().equals(last.cells())).noneMatch(isTotals)) {
      throw file.refused("ends with a row that looks like totals")
          .withDetail("The row is: %s", last.raw())
          .withHint("Leave it out with %s, or load it with 0.", LoadOptions.spelled("footer", "1"));
    }
  }

  /** Stages the rows of data, and returns the last row that is not blank. */
  TextRow stage(TextRow.Reader rows, StagedRows staged, LoadOptions options) throws IOException {
    Deque<TextRow> held = new ArrayDeque<>();
    TextRow last = first;
    for (TextRow row = rows.next(); row != null; row = rows.next()) {
      if (row.line() >= first.line() + (hasHeader ? 1 : 0) && !row.isBlank()) {
        last = row;
        held.add(row);
      }
      if (held.size() > options.footer().orElse(0)) {
        stage(held.remove(), staged);
      }
    }
    return last;
  }

  private void stage(TextRow row, StagedRows staged) {
    int width = headers.size();
    int count = row.cells().size();
    if (row.problem().isPresent()) {
      staged.addMalformed(row.line(), row.problem().get(), row.raw());
    } else if (count < width) {
      String missing = hasHeader ? "\"" + headers.get(count) + "\"" : "" + (count + 1);
      staged.addMalformed(
          row.line(), miscount(count) + "; column " + missing + " is missing", row.raw());
    } else if (row.extent() > width) {
      String extra = row.text(row.extent() - 1);
      staged.addMalformed(
          row.line(), miscount(count) + "; \"" + extra + "\" has no column", row.raw());
    } else {
      staged.add(row.line(), row.cells().subList(0, width));
    }
  }

  private String miscount(int count) {
    return "the row has "
        + count
        + (count == 1 ? " field" : " fields")
        + " instead of "
        + headers.size();
  }

  /**
   * Describes the table as a part.
   *
   * @param quotedEmptyIsNull whether {@code ""} means NULL, as it does where all is quoted
   */
  Part.Layout layout(
      Part.Scan cells,
      LoadOptions options,
      boolean quotedEmptyIsNull,
      Part.Point point,
      String unit) {
    IntFunction<String> value =
        i -> {
          String cell = quotedEmptyIsNull ? "nullif(" + Part.cell(i) + ", '')" : Part.cell(i);
          return options
              .nullText()
              .filter(text -> !text.isEmpty())
              .map(text -> "nullif(" + cell + ", " + Quoting.literal(text) + ")")
              .orElse(cell);
        };
    String replaced = Part.each(headers.size(), i -> value.apply(i) + " AS " + Part.cell(i));
    Part.Scan scan = cells.within("SELECT * REPLACE (" + replaced + ") FROM (", ")");
    List<Field> fields =
        headers.stream().map(name -> Field.untyped(name, Field.Kind.TEXT)).toList();
    return new Part.Layout(fields, scan, !hasHeader, point, unit);
  }
}
