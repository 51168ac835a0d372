package dev.tarn.rest.simulation;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * One version of a table as the model has it: columns and rows, and nothing of files, tails or
 * upkeep.
 *
 * @param dropped the ids of the columns that it has had, and has no more
 * @param marks for each kind of event, a number that no other event of the kind has
 */
record ModelTable(
    String name,
    int format,
    boolean keyed,
    List<Field> fields,
    Set<Integer> dropped,
    List<Row> rows,
    Map<Event, Integer> marks) {
  /** What may have happened to a table besides changes to single rows. */
  enum Event {
    REDEFINED,
    /** All rows were written again, for a new column's default. */
    BACKFILLED,
    /** A merge changed its definition, in a way that may not admit rows written before. */
    REFITTED,
    CREATED,
    PARTITIONED,
    RESTORED,
    /**
     * Another engine wrote a file anew with whichever rows lay in it, or a merge chose among equal
     * rows.
     */
    BLURRED
  }

  /**
   * A column.
   *
   * @param initial the value of the rows that were written without it
   * @param filled the value that the rows got which were there when it was added
   */
  record Field(int id, String name, String type, String initial, String filled) {
    Field(int id, String name, String type) {
      this(id, name, type, "NULL", "NULL");
    }

    Field as(String newName, String newType) {
      return new Field(id, newName, newType, initial, filled);
    }

    String literal(String value) {
      return type.equals("text") && !value.equals("NULL") ? "'" + value + "'" : value;
    }
  }

  /** Equal values make no equal rows, and an update makes a new one. */
  record Row(int identity, Map<Integer, String> values) {
    String get(Field field) {
      return values.getOrDefault(field.id(), field.initial());
    }
  }

  /** The first column, which is an int and never NULL. */
  Field key() {
    return fields.get(0);
  }

  int keyOf(Row row) {
    return Integer.parseInt(row.get(key()));
  }

  List<String> values(Row row) {
    return fields.stream().map(row::get).toList();
  }

  /** The rows as {@link SqlClient} gives them. */
  List<String> lines() {
    return lines(rows);
  }

  /** Rows of any version, under this one's columns. */
  List<String> lines(List<Row> some) {
    return some.stream().map(row -> String.join("|", values(row))).sorted().toList();
  }

  /** Its rows under another version's columns. One that it has dropped shows no old value. */
  List<String> linesUnder(ModelTable shape) {
    return shape.lines(shownRows());
  }

  /** The same, but as if the columns that it lacks had just been added to it. */
  List<String> linesFilledTo(ModelTable shape) {
    return linesUnder(
        shape.withFields(
            shape.fields.stream()
                .map(
                    field ->
                        new Field(
                            field.id(), field.name(), field.type(), field.filled(), field.filled()))
                .toList()));
  }

  private List<Row> shownRows() {
    List<Row> shown = new ArrayList<>();
    for (Row row : rows) {
      Map<Integer, String> values = new HashMap<>();
      fields.forEach(field -> values.put(field.id(), row.get(field)));
      shown.add(new Row(row.identity(), values));
    }
    return shown;
  }

  List<Row> rowsNotIn(ModelTable other) {
    return rows.stream().filter(row -> !other.rows.contains(row)).toList();
  }

  ModelTable change(List<Row> removed, List<Row> added) {
    List<Row> next =
        Stream.concat(rows.stream().filter(row -> !removed.contains(row)), added.stream()).toList();
    return new ModelTable(name, format, keyed, fields, dropped, next, marks);
  }

  /** With these rows, which have no identity yet. */
  ModelTable withLines(List<String> lines) {
    return new ModelTable(
        name,
        format,
        keyed,
        fields,
        dropped,
        lines.stream().map(line -> parse(line, 0)).toList(),
        marks);
  }

  private Row parse(String line, int identity) {
    List<String> cells = List.of(line.split("\\|", -1));
    Map<Integer, String> values = new HashMap<>();
    fields.forEach(field -> values.put(field.id(), cells.get(values.size())));
    return new Row(identity, values);
  }

  /**
   * With another version's definition and values. The rows that stay are the same rows, and of
   * equal ones the oldest stay.
   */
  ModelTable becoming(ModelTable next, IntSupplier fresh) {
    List<String> wanted = new ArrayList<>(next.lines());
    List<Row> kept = new ArrayList<>();
    List<Row> shown = shownRows();
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      if (next.values(row).equals(next.values(shown.get(i)))
          && wanted.remove(String.join("|", next.values(row)))) {
        kept.add(row);
      }
    }
    wanted.forEach(line -> kept.add(next.parse(line, fresh.getAsInt())));
    return new ModelTable(name, next.format, keyed, next.fields, next.dropped, kept, marks)
        .marked(Event.PARTITIONED, next.layout());
  }

  Optional<Field> field(int id) {
    return fields.stream().filter(field -> field.id() == id).findAny();
  }

  /** Stands for its partitioning and its properties. */
  int layout() {
    return marks.getOrDefault(Event.PARTITIONED, 0);
  }

  boolean isDefinedAs(ModelTable other) {
    return fields.equals(other.fields) && format == other.format && layout() == other.layout();
  }

  boolean hasAKeyTwice() {
    return rows.stream().map(this::keyOf).distinct().count() < rows.size();
  }

  ModelTable withFields(List<Field> next) {
    Set<Integer> gone = new HashSet<>(dropped);
    fields.forEach(field -> gone.add(field.id()));
    next.forEach(field -> gone.remove(field.id()));
    return new ModelTable(name, format, keyed, next, gone, rows, marks);
  }

  ModelTable withFormat(int next) {
    return new ModelTable(name, next, keyed, fields, dropped, rows, marks);
  }

  ModelTable marked(Event event, int mark) {
    Map<Event, Integer> next = new EnumMap<>(Event.class);
    next.putAll(marks);
    next.put(event, mark);
    return new ModelTable(name, format, keyed, fields, dropped, rows, next);
  }

  boolean isRedefined(ModelTable since) {
    return has(Event.REDEFINED, since) || has(Event.CREATED, since);
  }

  boolean has(Event event, ModelTable since) {
    return !Objects.equals(marks.get(event), since.marks.get(event));
  }
}
