package dev.tarn.table.changes;

import static java.util.stream.Collectors.joining;

import dev.tarn.duck.DuckSession;
import dev.tarn.table.changes.Difference.InFile;
import dev.tarn.table.changes.Difference.Loose;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.tail.TailValues;
import java.util.ArrayList;
import java.util.HashMap;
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

  private static final String TAG_COLUMNS = "commit_id BIGINT, sign BIGINT, ";

  private final DuckSession session;
  private final Shape shape;
  private final boolean nets;
  private final TemporaryTable marks;
  private final Map<Group, Texts> loose = new LinkedHashMap<>();
  private final Map<Use, Source> sources = new LinkedHashMap<>();
  private final Map<Reading, TableMetadata> readers = new HashMap<>();

  /**
   * Rows that are read in the same way.
   *
   * @param mixed whether they are of the commits that both add and remove, or of the others
   * @param dropped see {@link Shape#droppedIn}
   */
  private record Group(boolean mixed, Set<Integer> dropped) {}

  /** A file is read once for each way in which commits changed it. */
  private record Use(String location, Group group, boolean whole) {}

  private record Reading(Origin origin, Set<Integer> dropped) {}

  /** A table of tails' rows, with a column {@link #textOf} each of these fields. */
  record Texts(TemporaryTable table, List<NestedField> fields) {}

  /**
   * A file to read.
   *
   * @param number what its marks call it
   * @param whole whether each mark stands for all its rows
   * @param reader metadata that reads it as the shape's columns
   * @param positions those that any mark names
   */
  record Source(
      int number, boolean whole, DataFile file, TableMetadata reader, RoaringBitmap positions) {}

  /** Unless it {@code nets}, no commit counts as mixed, so each file is read once for them all. */
  Stage(DuckSession session, Shape shape, boolean nets) {
    this.nets = nets;
    this.session = session;
    this.shape = shape;
    this.marks =
        new TemporaryTable(session, TAG_COLUMNS + "source BIGINT, block BIGINT, bits BIGINT");
  }

  static String textOf(NestedField field) {
    return "t" + field.fieldId();
  }

  void add(Difference difference) {
    boolean mixed = nets && difference.isMixed();
    for (Loose row : difference.loose()) {
      Texts into =
          loose.computeIfAbsent(new Group(mixed, shape.droppedIn(row.version())), this::newTexts);
      List<@Nullable String> texts = new ArrayList<>(into.fields().size());
      for (NestedField field : into.fields()) {
        texts.add(row.cells().text(field.fieldId(), TailValues.text(field.initialDefault())));
      }
      into.table().add(texts, difference.commit(), row.sign().weight);
    }
    for (InFile rows : difference.inFiles()) {
      mark(difference.commit(), new Group(mixed, shape.droppedIn(rows.version())), rows);
    }
  }

  private Texts newTexts(Group group) {
    List<NestedField> fields = shape.fieldsWithout(group.dropped());
    return new Texts(
        new TemporaryTable(
            session,
            fields.stream()
                .map(field -> textOf(field) + " VARCHAR")
                .collect(joining(", ", TAG_COLUMNS, ""))),
        fields);
  }

  private void mark(long commit, Group group, InFile rows) {
    Source source =
        sources.computeIfAbsent(
            new Use(rows.file().location(), group, rows.isWhole()),
            use ->
                new Source(
                    sources.size(),
                    use.whole(),
                    rows.file().copyWithoutStats(),
                    readerOf(rows, group.dropped()),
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

  /** The shape's own metadata if that will do, since it knows the most schemas by name. */
  private TableMetadata readerOf(InFile rows, Set<Integer> dropped) {
    Optional<Origin> origin = Origin.of(rows.file(), rows.version());
    return readers.computeIfAbsent(
        new Reading(origin.orElseThrow(), dropped),
        unused -> {
          TableMetadata base =
              origin.equals(Origin.of(rows.file(), shape.metadata()))
                  ? shape.metadata()
                  : rows.version();
          List<NestedField> fields = shape.fieldsWithout(dropped);
          return fields.equals(base.schema().columns())
              ? base
              : MetadataEdits.readingAs(base, fields);
        });
  }

  void finish() {
    loose.values().forEach(texts -> texts.table().flush());
    marks.flush();
  }

  /** The tails' rows of the commits that both add and remove, or of the others. */
  List<Texts> loose(boolean mixed) {
    return loose.entrySet().stream()
        .filter(group -> group.getKey().mixed() == mixed)
        .map(Map.Entry::getValue)
        .toList();
  }

  String marks() {
    return marks.name();
  }

  List<Source> sources(boolean mixed) {
    return sources.entrySet().stream()
        .filter(use -> use.getKey().group().mixed() == mixed)
        .map(Map.Entry::getValue)
        .toList();
  }
}
