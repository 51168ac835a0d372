package dev.tarn.table.changes;

import static java.util.stream.Collectors.joining;

import dev.tarn.duck.DuckSession;
import dev.tarn.table.changes.Difference.InFile;
import dev.tarn.table.changes.Difference.Loose;
import dev.tarn.table.tail.TailValues;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gathers differences in a session's temporary tables. Tails' rows go there themselves, and the
 * rows of files as marks on their positions. Java keeps only one bitmap for each file.
 */
final class Stage {
  /** The columns with which both tables begin. */
  static final String TAGS = "commit_id, sign";

  /** A mark stands for the rows whose positions differ only in this many low bits. */
  static final int BLOCK_BITS = 6;

  private final Shape shape;
  private final List<@Nullable String> initial;
  private final TemporaryTable loose;
  private final TemporaryTable marks;
  private final Map<Use, Source> sources = new LinkedHashMap<>();
  private final Set<Boolean> looseKinds = new HashSet<>();

  /** A file is read once for each way in which commits changed it. */
  private record Use(String location, boolean mixed, boolean whole) {}

  /**
   * A file to read.
   *
   * @param number what its marks call it
   * @param mixed whether it is read for the commits that both add and remove, or for the others
   * @param whole whether each mark stands for all its rows
   * @param version one that has the file, if the shape's own metadata cannot read it
   * @param positions those that any mark names
   */
  record Source(
      int number,
      boolean mixed,
      boolean whole,
      DataFile file,
      Optional<TableMetadata> version,
      RoaringBitmap positions) {}

  Stage(DuckSession session, Shape shape) {
    this.shape = shape;
    this.initial =
        shape.fields().stream().map(field -> TailValues.text(field.initialDefault())).toList();
    String tags = "commit_id BIGINT, sign BIGINT, ";
    this.loose =
        new TemporaryTable(
            session,
            shape.fields().stream()
                .map(field -> textOf(field) + " VARCHAR")
                .collect(joining(", ", tags + "mixed BIGINT, ", "")));
    this.marks = new TemporaryTable(session, tags + "source BIGINT, block BIGINT, bits BIGINT");
  }

  /** The column of {@link #loose} with a field's text. */
  static String textOf(NestedField field) {
    return "t" + field.fieldId();
  }

  void add(Difference difference) {
    boolean mixed = difference.isMixed();
    for (Loose row : difference.loose()) {
      List<@Nullable String> texts = new ArrayList<>(initial.size());
      for (int i = 0; i < initial.size(); i++) {
        texts.add(row.cells().text(shape.fields().get(i).fieldId(), initial.get(i)));
      }
      loose.add(texts, difference.commit(), row.sign().weight, mixed ? 1 : 0);
      looseKinds.add(mixed);
    }
    difference.inFiles().forEach(rows -> mark(difference.commit(), mixed, rows));
  }

  private void mark(long commit, boolean mixed, InFile rows) {
    Source source =
        sources.computeIfAbsent(
            new Use(rows.file().location(), mixed, rows.isWhole()),
            use ->
                new Source(
                    sources.size(),
                    mixed,
                    use.whole(),
                    rows.file().copyWithoutStats(),
                    Optional.of(rows.version())
                        .filter(version -> !shape.reads(rows.file(), version)),
                    new RoaringBitmap()));
    source.positions().or(rows.positions());
    if (source.whole()) {
      marks.add(List.of(), commit, rows.sign().weight, source.number(), 0, 0);
      return;
    }
    for (PeekableIntIterator positions = rows.positions().getIntIterator(); positions.hasNext(); ) {
      int block = positions.peekNext() >>> BLOCK_BITS;
      long bits = 0;
      while (positions.hasNext() && positions.peekNext() >>> BLOCK_BITS == block) {
        bits |= 1L << (positions.next() % Long.SIZE);
      }
      marks.add(List.of(), commit, rows.sign().weight, source.number(), block, bits);
    }
  }

  void finish() {
    loose.flush();
    marks.flush();
  }

  /** A table expression for tails' rows of that kind of commit, if there are any. */
  Optional<String> loose(boolean mixed) {
    return looseKinds.contains(mixed)
        ? Optional.of(loose.name() + " WHERE mixed = " + (mixed ? 1 : 0))
        : Optional.empty();
  }

  String marks() {
    return marks.name();
  }

  List<Source> sources(boolean mixed) {
    return sources.values().stream().filter(source -> source.mixed() == mixed).toList();
  }
}
