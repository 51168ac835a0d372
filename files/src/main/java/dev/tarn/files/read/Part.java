package dev.tarn.files.read;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Files that are laid out alike, and are read as one relation. */
public record Part(List<InputFile> files, List<Path> data, Layout layout) {
  /** The problem of a row whose bytes are no text. */
  public static final String BROKEN_TEXT = "the text is not valid in the file's encoding";

  /** What the point in {@code 1.234} is, judging by the kind of file alone. */
  public enum Point {
    DECIMAL,
    DECIMAL_UNLESS_COMMAS_ARE,
    UNKNOWN
  }

  /**
   * All that the files of a part have in common.
   *
   * @param positional whether fields meet a table's columns by position rather than by name
   * @param unit what a position in these files is called: {@code line} or {@code row}
   */
  public record Layout(
      List<Field> fields, Scan scan, boolean positional, Point point, String unit) {}

  /**
   * A query, split where its list of files goes. It gives each row's {@code file} (an index), its
   * {@link #cell}s, and {@link #json} for JSON fields.
   *
   * @param located whether it also gives each row's {@code position} (which tells apart rows that
   *     share a line), {@code line} and {@code problem}, which is NULL unless the row is malformed,
   *     and then has its {@code raw} text beside it
   */
  public record Scan(String before, String after, boolean located) {
    Scan within(String outerBefore, String outerAfter) {
      return new Scan(outerBefore + before, after + outerAfter, located);
    }
  }

  static Part of(InputFile file, Path data, Layout layout) {
    return new Part(List.of(file), List.of(data), layout);
  }

  /** Joins the parts that have the same layout. */
  static List<Part> merged(List<Part> parts) {
    Map<Layout, Part> merged = new LinkedHashMap<>();
    for (Part part : parts) {
      Part all =
          merged.computeIfAbsent(
              part.layout, layout -> new Part(new ArrayList<>(), new ArrayList<>(), layout));
      all.files.addAll(part.files);
      all.data.addAll(part.data);
    }
    return List.copyOf(merged.values());
  }

  public static String cell(int field) {
    return "c" + field;
  }

  public static String json(int field) {
    return "j" + field;
  }

  /** Joins one piece of SQL for each of {@code count} fields with commas. */
  public static String each(int count, IntFunction<String> sql) {
    return IntStream.range(0, count).mapToObj(sql).collect(joining(", "));
  }

  public List<Field> fields() {
    return layout.fields();
  }

  /** The relation, in parentheses. */
  public String sql() {
    String paths = data.stream().map(path -> Quoting.literal("" + path)).collect(joining(", "));
    return "(" + layout.scan().before() + "[" + paths + "]" + layout.scan().after() + ")";
  }

  /** The same, for one of its files. */
  public Part only(int file) {
    return of(files.get(file), data.get(file), layout);
  }

  public String label() {
    String first = files.get(0).label();
    return files.size() == 1 ? first : first + " and " + (files.size() - 1) + " more like it";
  }
}
