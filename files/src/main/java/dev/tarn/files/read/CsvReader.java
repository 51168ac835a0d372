package dev.tarn.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.Quoting;
import dev.tarn.files.FileFormat;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.read.DelimitedRows.Syntax;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opens CSV and its relatives, finding the encoding, delimiter and header. */
final class CsvReader {
  // On a tie the rarer character wins: commas also occur in text and in numbers.
  private static final List<Character> DELIMITERS = List.of('\t', ';', '|', ',');
  private static final char NO_DELIMITER = '\u001f';
  private static final int TAIL_BYTES = 4096;

  private final ReadContext context;
  private final LoadOptions options;
  private final List<String> columns;

  private record Sniffed(Syntax syntax, List<TextRow> sample) {}

  CsvReader(ReadContext context, LoadOptions options, List<String> columns) {
    this.context = context;
    this.options = options;
    this.columns = columns;
  }

  /**
   * Opens a file for DuckDB to read directly if its start is plain enough and {@code located} is
   * false. That scan fails on anything irregular further down.
   */
  Part read(InputFile file, FileFormat format, boolean located) throws IOException {
    Charset charset = charset(file, located ? Long.MAX_VALUE : Encodings.SAMPLE_BYTES);
    Sniffed sniffed = sniff(file, charset, format);
    TableShape shape = TableShape.of(file, sniffed.sample(), options, columns);
    Syntax syntax = sniffed.syntax();
    boolean plain =
        charset.equals(UTF_8)
            && shape.first().line() == 1
            && !syntax.padded()
            && syntax.delimiter() < 0x80
            && syntax.escape().isEmpty()
            && options.footer().orElse(0) == 0;
    if (!plain && !located) {
      return read(file, format, true);
    }
    if (options.encoding().isEmpty() && !charset.name().startsWith("UTF")) {
      context.notice(file, "it is not UTF-8, and is read as Windows-1252");
    }
    shape.remark(sniffed.sample(), options).ifPresent(remark -> context.notice(file, remark));
    if (!located) {
      lastRow(file, syntax)
          .ifPresent(row -> shape.checkLastRow(file, row, sniffed.sample(), options));
      return Part.of(file, file.data(), layout(shape, syntax, direct(shape, syntax)));
    }
    try (StagedRows staged = new StagedRows(context.scratch());
        TextRow.Reader rows = rows(file.open("Reading", context), charset, syntax)) {
      shape.checkLastRow(file, shape.stage(rows, staged, options), sniffed.sample(), options);
      Part.Scan scan = StagedRows.scan(shape.headers().size(), staged.hasLongRow());
      return Part.of(file, staged.path(), layout(shape, syntax, scan));
    }
  }

  private Charset charset(InputFile file, long limit) throws IOException {
    Optional<Charset> given = options.encoding();
    return given.isPresent() ? given.get() : Encodings.detect(file, limit, context);
  }

  private Sniffed sniff(InputFile file, Charset charset, FileFormat format) throws IOException {
    if (options.delimiter().isPresent()) {
      return unpadded(file, charset, sample(file, charset, options.delimiter().get(), false));
    }
    Sniffed best = sample(file, charset, format == FileFormat.TSV ? '\t' : NO_DELIMITER, false);
    if (!best.sample().isEmpty() && best.sample().get(0).raw().indexOf('\0') >= 0) {
      throw file.refused("is not text, nor in a format that Tarn reads");
    }
    long bestScore = score(best);
    // A table of one column takes each line whole, whatever punctuation is in it.
    for (char delimiter : DELIMITERS) {
      Sniffed candidate = sample(file, charset, delimiter, false);
      long score = score(candidate);
      if (score > bestScore) {
        best = candidate;
        bestScore = score;
      }
    }
    return unpadded(file, charset, best);
  }

  /** The names that a delimiter lays bare count first, then the rows as wide as the header. */
  private long score(Sniffed candidate) {
    HeaderSearch search = new HeaderSearch(candidate.sample(), options, columns);
    List<TextRow> table = search.table();
    if (table.isEmpty()) {
      return 0;
    }
    TextRow header = table.get(0);
    if (header.cells().size() < (header.problem().isPresent() ? 1 : 2)) {
      return 0;
    }
    long fitting =
        table.stream()
            .filter(row -> row.problem().isEmpty())
            .filter(row -> row.cells().size() >= header.extent())
            .filter(row -> row.extent() <= header.cells().size())
            .count();
    return (long) search.matches(header) * TableShape.SAMPLE_ROWS + fitting + 1;
  }

  private Sniffed unpadded(InputFile file, Charset charset, Sniffed sniffed) throws IOException {
    char delimiter = sniffed.syntax().delimiter();
    List<TextRow> table = new HeaderSearch(sniffed.sample(), options, columns).table();
    if (table.isEmpty()) {
      return sniffed;
    }
    TextRow first = table.get(0);
    long spaced =
        Pattern.compile(Pattern.quote(delimiter + " ")).matcher(first.raw()).results().count();
    boolean padded =
        spaced > 0
            && spaced >= first.extent() - 1
            && first.cells().stream().skip(1).noneMatch(cell -> isTight(cell, first));
    return padded ? sample(file, charset, delimiter, true) : sniffed;
  }

  private boolean isTight(@Nullable String cell, TextRow row) {
    return cell != null
        && !cell.startsWith(" ")
        && !row.raw().contains(" " + options.quote() + cell);
  }

  private Sniffed sample(InputFile file, Charset charset, char delimiter, boolean padded)
      throws IOException {
    Syntax syntax = new Syntax(delimiter, options.quote(), options.escape(), padded);
    try (TextRow.Reader rows = rows(Files.newInputStream(file.data()), charset, syntax)) {
      List<TextRow> sample = TableShape.sample(rows, options);
      // A first line such as "sep=;" is there to tell Excel the delimiter.
      sample.removeIf(row -> row.line() == 1 && row.raw().matches("(?i)\"?sep=.\"?"));
      return new Sniffed(syntax, sample);
    }
  }

  private static TextRow.Reader rows(InputStream in, Charset charset, Syntax syntax)
      throws IOException {
    return new DelimitedRows(Encodings.reader(in, charset), syntax);
  }

  private static Optional<TextRow> lastRow(InputFile file, Syntax syntax) throws IOException {
    try (InputStream in = Files.newInputStream(file.data())) {
      in.skipNBytes(Math.max(0, file.size() - TAIL_BYTES));
      TextRow.Reader rows = rows(in, UTF_8, syntax);
      TextRow last = null;
      for (TextRow row = rows.next(); row != null; row = rows.next()) {
        last = row.isBlank() || row.line() == 1 ? last : row;
      }
      return Optional.ofNullable(last);
    }
  }

  private static Part.Scan direct(TableShape shape, Syntax syntax) {
    int width = shape.headers().size();
    String quote = Quoting.literal(syntax.quote());
    // The test of the first cell spares nearly every row the costly test for a blank one.
    String after =
        String.format(
            ", auto_detect = false, header = %s, delim = %s, quote = %s, escape = %s,"
                + " allow_quoted_nulls = false, compression = 'none', hive_partitioning = false,"
                + " columns = {%s}) WHERE CASE WHEN c0 BETWEEN '!' AND '~' THEN true"
                + " ELSE regexp_matches(concat(%s), '\\S') END",
            shape.hasHeader(),
            Quoting.literal("" + syntax.delimiter()),
            quote,
            quote,
            Part.each(width, i -> Part.cell(i) + ": 'VARCHAR'"),
            Part.each(width, Part::cell));
    return new Part.Scan(
        "SELECT CAST(file_index AS INTEGER) AS file, * FROM read_csv(", after, false);
  }

  private Part.Layout layout(TableShape shape, Syntax syntax, Part.Scan scan) {
    TextRow first = shape.first();
    boolean allQuoted =
        !syntax.quote().isEmpty()
            && first.raw().chars().filter(c -> c == syntax.quote().charAt(0)).count()
                >= 2L * shape.headers().size();
    // Spreadsheets separate with semicolons where the comma is the decimal mark.
    Part.Point point =
        syntax.delimiter() == ';' ? Part.Point.UNKNOWN : Part.Point.DECIMAL_UNLESS_COMMAS_ARE;
    return shape.layout(scan, options, allQuoted, point, "line");
  }
}
