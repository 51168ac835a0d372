package dev.tarn.files.read;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.TarnException;
import dev.tarn.files.LoadOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;

/** Opens one sheet of an Excel workbook as rows of text, which then go the way of CSV. */
final class ExcelReader {
  private final ReadContext context;
  private final LoadOptions options;
  private final List<String> columns;

  ExcelReader(ReadContext context, LoadOptions options, List<String> columns) {
    this.context = context;
    this.options = options;
    this.columns = columns;
  }

  Part read(InputFile file) {
    ReadingOptions withFormats = new ReadingOptions(true, false);
    try (ReadableWorkbook book = new ReadableWorkbook(file.data().toFile(), withFormats)) {
      boolean comma = options.decimalMark().equals(Optional.of(LoadOptions.DecimalMark.COMMA));
      ExcelCells cells = new ExcelCells(book.isDate1904(), comma ? ',' : '.');
      return read(file, choose(file, book, cells), cells);
    } catch (TarnException known) {
      throw known;
    } catch (IOException | RuntimeException failure) {
      throw file.damaged("an Excel workbook", failure);
    }
  }

  private Part read(InputFile file, Sheet sheet, ExcelCells cells) throws IOException {
    List<TextRow> ragged = sample(sheet, cells);
    // A sheet does not store the empty cells at the end of a row.
    int width = ragged.stream().mapToInt(TextRow::extent).max().orElse(0);
    List<TextRow> sample = ragged.stream().map(row -> widened(row, width)).toList();
    TableShape shape = TableShape.of(file, sample, options, columns);
    shape.remark(sample, options).ifPresent(remark -> context.notice(file, remark));
    try (StagedRows staged = new StagedRows(context.scratch());
        TextRow.Reader rows = rows(sheet, cells, width)) {
      shape.checkLastRow(file, shape.stage(rows, staged, options), sample, options);
      Part.Scan scan = StagedRows.scan(shape.headers().size(), staged.hasLongRow());
      return Part.of(
          file, staged.path(), shape.layout(scan, options, true, Part.Point.DECIMAL, "row"));
    }
  }

  private Sheet choose(InputFile file, ReadableWorkbook book, ExcelCells cells) throws IOException {
    List<Sheet> sheets = book.getSheets().toList();
    if (options.sheet().isPresent()) {
      String wanted = options.sheet().get();
      return sheets.stream()
          .filter(sheet -> sheet.getName().equalsIgnoreCase(wanted))
          .findFirst()
          .orElseThrow(
              () ->
                  file.refused("has no sheet \"" + wanted + "\"")
                      .withHint("Its sheets are %s.", names(sheets)));
    }
    List<Sheet> filled = new ArrayList<>();
    for (Sheet sheet : sheets) {
      if (sheet.getVisibility() == SheetVisibility.VISIBLE && !sample(sheet, cells).isEmpty()) {
        filled.add(sheet);
      }
    }
    if (filled.isEmpty()) {
      throw file.refused("is empty");
    }
    if (filled.size() > 1) {
      context.notice(
          file,
          "only the first of the sheets "
              + names(filled)
              + " is loaded; choose another with "
              + LoadOptions.spelled("sheet", "NAME"));
    }
    return filled.get(0);
  }

  private static String names(List<Sheet> sheets) {
    return sheets.stream().map(sheet -> "\"" + sheet.getName() + "\"").collect(joining(", "));
  }

  private List<TextRow> sample(Sheet sheet, ExcelCells cells) throws IOException {
    try (TextRow.Reader rows = rows(sheet, cells, 0)) {
      return TableShape.sample(rows, options);
    }
  }

  private TextRow.Reader rows(Sheet sheet, ExcelCells cells, int width) throws IOException {
    Stream<Row> stream = sheet.openStream();
    Iterator<Row> rows = stream.iterator();
    return new TextRow.Reader() {
      @Override
      public @Nullable TextRow next() {
        context.session().cancellation().check();
        return rows.hasNext() ? widened(textOf(rows.next(), cells), width) : null;
      }

      @Override
      public void close() {
        stream.close();
      }
    };
  }

  private static TextRow textOf(Row row, ExcelCells cells) {
    List<@Nullable String> texts = new ArrayList<>();
    StringJoiner raw = new StringJoiner("\t");
    for (Cell cell : row) {
      String text = cell == null ? "" : cells.text(cell);
      texts.add(text.isEmpty() ? null : text);
      raw.add(text);
    }
    return new TextRow(row.getRowNum(), texts, raw.toString(), Optional.empty());
  }

  private static TextRow widened(TextRow row, int width) {
    List<@Nullable String> cells = new ArrayList<>(row.cells().subList(0, row.extent()));
    while (cells.size() < width) {
      cells.add(null);
    }
    return new TextRow(row.line(), cells, row.raw(), row.problem());
  }
}
