package dev.tarn.rest.simulation;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One version of a table as the model has it: columns and rows, and nothing of files, tails or
 * upkeep.
 *
 * @param marks for each kind of event, a number that no other event of the kind has
 */
record ModelTable(
    String name,
    int format,
    boolean keyed,
    List<Field> fields,
    List<Row> rows,
    Map<Event, Integer> marks) {
  /** What may have happened to a table besides changes to single rows. */
  enum Event {
    REDEFINED,
    /** All rows were written again, for a new column's default. */
    BACKFILLED,
    CREATED,
    RESTORED,
    /** Another engine wrote a file anew, and so replaced whichever rows lay in it. */
    BLURRED
  }

  /**
   * A column.
   *
   * @param initial the value of the rows that were written without it
   */
  record Field(int id, String name, String type, String initial) {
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
    List<Row> shown = new ArrayList<>();
    for (Row row : rows) {
      Map<Integer, String> values = new HashMap<>();
      fields.forEach(field -> values.put(field.id(), row.get(field)));
      shown.add(new Row(row.identity(), values));
    }
    return shape.lines(shown);
  }

  List<Row> rowsNotIn(ModelTable other) {
    return rows.stream().filter(row -> !other.rows.contains(row)).toList();
  }

  ModelTable change(List<Row> removed, List<Row> added) {
    List<Row> next =
        Stream.concat(rows.stream().filter(row -> !removed.contains(row)), added.stream()).toList();
    return new ModelTable(name, format, keyed, fields, next, marks);
  }

  ModelTable withFields(List<Field> next) {
    return new ModelTable(name, format, keyed, next, rows, marks);
  }

  ModelTable withFormat(int next) {
    return new ModelTable(name, next, keyed, fields, rows, marks);
  }

  ModelTable marked(Event event, int mark) {
    Map<Event, Integer> next = new EnumMap<>(Event.class);
    next.putAll(marks);
    next.put(event, mark);
    return new ModelTable(name, format, keyed, fields, rows, next);
  }

  boolean isRedefined(ModelTable since) {
    return has(Event.REDEFINED, since) || has(Event.CREATED, since);
  }

  boolean has(Event event, ModelTable since) {
    return !Objects.equals(marks.get(event), since.marks.get(event));
  }
}
