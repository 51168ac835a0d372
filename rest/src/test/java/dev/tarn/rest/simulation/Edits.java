package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.rest.simulation.ModelTable.Event;
import dev.tarn.rest.simulation.ModelTable.Field;
import dev.tarn.rest.simulation.ModelTable.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes random statements for a table, each with what the model says that it does. */
final class Edits {
  /** So few that statements meet, and that a table without a key gets equal rows. */
  private static final int KEYS = 7;

  /** More than the smaller values of {@code tail_rows}. */
  private static final int MANY_ROWS = 10;

  private final Dice dice;
  private int lastNumber = 100;
  private int lastKey;

  /**
   * A statement.
   *
   * @param count the rows that its command tag reports
   * @param keys those that it adds or updates, by whether it finds them
   */
  record Edit(String sql, ModelTable result, OptionalInt count, Set<Integer> keys) {
    Edit(String sql, ModelTable result) {
      this(sql, result, OptionalInt.empty(), Set.of());
    }

    Edit(String sql, ModelTable result, int count) {
      this(sql, result, OptionalInt.of(count), Set.of());
    }

    void checkCount(Reply reply) {
      count.ifPresent(rows -> assertThat(reply.text()).as("the command tag").endsWith(" " + rows));
    }
  }

  private record Filter(String sql, Predicate<Row> test) {}

  Edits(Dice dice) {
    this.dice = dice;
  }

  /** A number that nothing else has, for a name, a key or a mark. */
  int fresh() {
    return ++lastNumber;
  }

  Edit create(String name, int format) {
    List<Field> fields =
        List.of(
            new Field(fresh(), "id", "int"),
            new Field(fresh(), "p", "text"),
            new Field(fresh(), "v", "int"));
    ModelTable table =
        new ModelTable(
            name,
            format,
            dice.oneIn(2),
            fields,
            Set.of(),
            List.of(),
            Map.of(Event.CREATED, fresh()));
    String sql =
        "CREATE OR REPLACE TABLE %s (id int%s, p text, v int)%s%s WITH (format_version = %d%s%s)"
            .formatted(
                name,
                table.keyed() ? " PRIMARY KEY" : "",
                dice.oneIn(3) ? " PARTITIONED BY (" + partitioning(table) + ")" : "",
                dice.oneIn(4) ? " SORTED BY (id DESC)" : "",
                format,
                dice.pick(
                    "",
                    ", tail_rows = 0",
                    ", tail_rows = 2",
                    ", tail_rows = 6",
                    ", tail_rows = 6",
                    ", tail_rows = 6"),
                dice.pick("", "", ", snapshots_kept = 2"));
    return new Edit(sql, table);
  }

  private String partitioning(ModelTable table) {
    return dice.pick(table.fields().get(1).name(), "bucket(2, " + table.key().name() + ")");
  }

  Edit ofRows(ModelTable table) {
    int choice = table.rows().isEmpty() ? 0 : dice.below(10);
    if (choice < 4) {
      return table.keyed() && !dice.oneIn(3) ? upsert(table) : insert(table);
    }
    return choice < 7 ? update(table) : choice < 9 ? delete(table) : upsert(table);
  }

  /** A plain INSERT does not enforce a key, so now and then one comes twice. */
  List<Row> newRows(ModelTable table) {
    List<Row> rows = new ArrayList<>();
    for (int left = dice.oneIn(4) ? MANY_ROWS : 1 + dice.below(3); left > 0; left--) {
      rows.add(
          !table.rows().isEmpty() && dice.oneIn(table.keyed() ? 16 : 4)
              ? copy(table, dice.pick(table.rows()), Map.of())
              : newRow(table, table.keyed() ? fresh() : dice.below(KEYS)));
    }
    return rows;
  }

  Edit insert(ModelTable table) {
    return insert(table, newRows(table));
  }

  /** One kind of edit for two branches, with which they get in each other's way. */
  Function<ModelTable, Edit> collision(boolean keyed) {
    int key = fresh();
    return switch (dice.pick(keyed ? List.of(0, 1, 2, 2, 2) : List.of(0, 3))) {
      case 0 -> this::renameSecondColumn;
      case 1 -> table -> insert(table, List.of(newRow(table, key)));
      case 2 ->
          table ->
              table.rows().isEmpty()
                  ? insert(table)
                  : insert(table, List.of(copy(table, dice.pick(table.rows()), Map.of())));
      default -> table -> table.rows().isEmpty() ? insert(table) : update(table);
    };
  }

  private Edit renameSecondColumn(ModelTable table) {
    int number = fresh();
    List<Field> fields = new ArrayList<>(table.fields());
    Field field = fields.get(1);
    fields.set(1, field.as("c" + number, field.type()));
    return new Edit(
        "ALTER TABLE %s RENAME COLUMN %s TO c%d".formatted(table.name(), field.name(), number),
        table.withFields(fields).marked(Event.REDEFINED, number));
  }

  private Edit insert(ModelTable table, List<Row> rows) {
    return new Edit(
        "INSERT INTO " + table.name() + " " + valuesOf(table, rows),
        table.change(List.of(), rows),
        rows.size());
  }

  private Edit update(ModelTable table) {
    Filter filter = filter(table);
    Field field = table.fields().get(1 + dice.below(table.fields().size() - 1));
    String value = value(field);
    List<Row> old = table.rows().stream().filter(filter.test()).toList();
    return new Edit(
        "UPDATE %s SET %s = %s WHERE %s"
            .formatted(table.name(), field.name(), field.literal(value), filter.sql()),
        table.change(
            old, old.stream().map(row -> copy(table, row, Map.of(field.id(), value))).toList()),
        old.size());
  }

  static Edit truncate(ModelTable table) {
    return new Edit("TRUNCATE " + table.name(), table.change(table.rows(), List.of()));
  }

  private Edit delete(ModelTable table) {
    Filter filter = filter(table);
    List<Row> old = table.rows().stream().filter(filter.test()).toList();
    return new Edit(
        "DELETE FROM %s WHERE %s".formatted(table.name(), filter.sql()),
        table.change(old, List.of()),
        old.size());
  }

  private Edit upsert(ModelTable table) {
    Field field = table.fields().get(1);
    List<Row> source =
        IntStream.range(0, 1 + dice.below(3))
            .map(unused -> smallKey())
            .distinct()
            .mapToObj(key -> newRow(table, key))
            .toList();
    List<Row> removed = new ArrayList<>();
    List<Row> added = new ArrayList<>();
    Set<Integer> keys = new HashSet<>();
    for (Row row : source) {
      List<Row> matched =
          table.rows().stream().filter(old -> table.keyOf(old) == table.keyOf(row)).toList();
      removed.addAll(matched);
      matched.forEach(old -> added.add(copy(table, old, Map.of(field.id(), row.get(field)))));
      if (matched.isEmpty()) {
        added.add(row);
      }
      keys.add(table.keyOf(row));
    }
    String template =
        table.keyed() && !table.hasAKeyTwice() && dice.oneIn(2)
            ? "INSERT INTO %1$s %2$s ON CONFLICT (%3$s) DO UPDATE SET %4$s = excluded.%4$s"
            : "MERGE INTO %1$s t USING (%5$s) s (%6$s) ON t.%3$s = s.%3$s WHEN MATCHED THEN UPDATE SET %4$s = s.%4$s WHEN NOT MATCHED THEN INSERT *";
    String typed =
        source.stream()
            .map(
                row ->
                    table.fields().stream()
                        .map(each -> each.literal(row.get(each)) + "::" + each.type())
                        .collect(joining(", ", "(", ")")))
            .collect(joining(", ", "VALUES ", ""));
    return new Edit(
        template.formatted(
            table.name(),
            valuesOf(table, source),
            table.key().name(),
            field.name(),
            typed,
            table.fields().stream().map(Field::name).collect(joining(", "))),
        table.change(removed, added),
        OptionalInt.of(added.size()),
        table.keyed() ? keys : Set.of());
  }

  /** Often the one that the last statement took, so that two race for it. */
  private int smallKey() {
    lastKey = dice.oneIn(2) ? lastKey : dice.below(KEYS);
    return lastKey;
  }

  /** Changes the definition, and leaves the rows as they are. */
  Edit ofDefinition(ModelTable table) {
    List<Field> fields = new ArrayList<>(table.fields());
    int index = dice.below(fields.size());
    Field field = fields.get(index);
    int number = fresh();
    int format = table.format();
    int layout = table.layout();
    int choice = dice.below(8);
    String action;
    if (choice < 2 && index > 1) {
      fields.remove(index);
      action = "DROP COLUMN " + field.name();
    } else if (choice == 2 && index > 1 && field.type().equals("int")) {
      fields.set(index, field.as(field.name(), "bigint"));
      action = "ALTER COLUMN " + field.name() + " TYPE bigint";
    } else if (choice == 3) {
      fields.set(index, field.as("c" + number, field.type()));
      action = "RENAME COLUMN " + field.name() + " TO c" + number;
    } else if (choice == 4) {
      layout = number;
      // The property makes it a change even if the partitions are as they were.
      action =
          "SET PARTITIONED BY (%s), SET ('mark.n' = %d)"
              .formatted(dice.oneIn(3) ? "" : partitioning(table), number);
    } else if (choice == 5 && format == 2) {
      format = 3;
      action = "SET (format_version = 3)";
    } else {
      fields.add(new Field(number, newName(table, number), dice.pick("int", "text")));
      action =
          "ADD COLUMN "
              + fields.get(fields.size() - 1).name()
              + " "
              + fields.get(fields.size() - 1).type();
    }
    return new Edit(
        "ALTER TABLE " + table.name() + " " + action,
        table
            .withFields(fields)
            .withFormat(format)
            .marked(Event.PARTITIONED, layout)
            .marked(Event.REDEFINED, number));
  }

  /** In format version 2 this writes every row again. */
  Edit addWithDefault(ModelTable table) {
    int number = fresh();
    boolean backfills = table.format() == 2;
    Field field = new Field(number, newName(table, number), "int", backfills ? "NULL" : "9", "9");
    ModelTable next =
        table
            .withFields(Stream.concat(table.fields().stream(), Stream.of(field)).toList())
            .marked(Event.REDEFINED, number);
    return new Edit(
        "ALTER TABLE %s ADD COLUMN %s int DEFAULT 9".formatted(table.name(), field.name()),
        backfills
            ? next.change(
                    table.rows(),
                    table.rows().stream()
                        .map(row -> copy(table, row, Map.of(number, "9")))
                        .toList())
                .marked(Event.BACKFILLED, number)
            : next);
  }

  /** A name that has been dropped or renamed comes back, as another column. */
  private static String newName(ModelTable table, int number) {
    return table.fields().stream().anyMatch(field -> field.name().equals("v")) ? "c" + number : "v";
  }

  private Filter filter(ModelTable table) {
    Row sample = dice.pick(table.rows());
    String key = table.key().name();
    Field field = dice.pick(table.fields());
    String value = sample.get(field);
    return switch (dice.below(10)) {
      case 0 -> new Filter("true", row -> true);
      case 1 ->
          new Filter(
              key + " % 3 = " + table.keyOf(sample) % 3,
              row -> table.keyOf(row) % 3 == table.keyOf(sample) % 3);
      case 2, 3 ->
          new Filter(
              field.name() + (value.equals("NULL") ? " IS NULL" : " = " + field.literal(value)),
              row -> row.get(field).equals(value));
      default ->
          new Filter(
              key + " = " + table.keyOf(sample), row -> table.keyOf(row) == table.keyOf(sample));
    };
  }

  private Row newRow(ModelTable table, int key) {
    Map<Integer, String> values = new HashMap<>();
    table.fields().forEach(field -> values.put(field.id(), value(field)));
    values.put(table.key().id(), "" + key);
    return new Row(fresh(), values);
  }

  private Row copy(ModelTable table, Row row, Map<Integer, String> changes) {
    Map<Integer, String> values = new HashMap<>();
    table.fields().forEach(field -> values.put(field.id(), row.get(field)));
    values.putAll(changes);
    return new Row(fresh(), values);
  }

  private String value(Field field) {
    return field.type().equals("text")
        ? dice.pick("a", "a", "b", "b", "NULL")
        : dice.pick("1", "2", "3", "NULL");
  }

  private static String valuesOf(ModelTable table, List<Row> rows) {
    return rows.stream()
        .map(
            row ->
                table.fields().stream()
                    .map(field -> field.literal(row.get(field)))
                    .collect(joining(", ", "(", ")")))
        .collect(joining(", ", "VALUES ", ""));
  }
}
