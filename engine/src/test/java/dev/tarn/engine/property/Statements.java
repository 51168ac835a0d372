package dev.tarn.engine.property;

import static java.util.stream.Collectors.joining;

import dev.tarn.engine.property.Shape.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Random statements whose outcome SQL defines. Each can fail in one way at most, as engines may
 * meet two faults in either order.
 */
final class Statements {
  private final Dice dice;
  private int nextId = 1;
  private int nextName = 1;
  private Hazard hazard = Hazard.NONE;

  private enum Hazard {
    NONE,
    NULLS,
    OVERFLOW
  }

  Statements(Dice dice) {
    this.dice = dice;
  }

  Shape newShape() {
    return new Shape(
        "t" + nextName++, Stream.generate(this::newField).limit(2 + dice.below(4)).toList());
  }

  private Field newField() {
    return new Field("c" + nextName++, dice.pick(List.of(Kind.values())), dice.oneIn(5));
  }

  String create(Shape table) {
    return "CREATE TABLE "
        + table.name()
        + " (id integer PRIMARY KEY, "
        + each(table.fields(), this::definition)
        + ")";
  }

  private String definition(Field field) {
    return field.name()
        + " "
        + field.kind().type
        + (field.notNull() ? " NOT NULL" : "")
        + (field.notNull() || dice.oneIn(3) ? " DEFAULT " + literal(field) : "");
  }

  /** The clauses of CREATE TABLE that only Tarn has. */
  String layout(Shape table) {
    return " PARTITIONED BY "
        + terms(table)
        + " SORTED BY "
        + terms(table)
        + " WITH (format_version = "
        + dice.pick("2", "3")
        + ", snapshots_kept = "
        + dice.pick("2", "100")
        + ")";
  }

  String newLayout(Shape table) {
    return "ALTER TABLE "
        + table.name()
        + " SET "
        + dice.pick(
            "PARTITIONED BY " + terms(table), "SORTED BY " + terms(table), "(format_version = 3)");
  }

  private String terms(Shape table) {
    List<String> terms = new ArrayList<>(List.of(dice.pick("bucket(2, id)", "truncate(8, id)")));
    table.fields().stream()
        .filter(field -> !field.kind().transforms().isEmpty())
        .forEach(field -> terms.add(field.in(dice.pick(field.kind().transforms()), "")));
    return dice.oneIn(3) ? "()" : "(" + String.join(", ", dice.some(terms, 2)) + ")";
  }

  String alter(Shape table) {
    Field field = dice.pick(table.fields());
    String column = "ALTER COLUMN " + field.name();
    return "ALTER TABLE "
        + table.name()
        + " "
        + switch (dice.below(9)) {
          case 0, 1 -> "ADD COLUMN " + definition(newField());
          case 2 ->
              table.fields().size() > 1 ? "DROP COLUMN " + field.name() : "DROP COLUMN missing";
          case 3 ->
              "RENAME COLUMN "
                  + field.name()
                  + " TO "
                  + dice.pick("c" + nextName++, "c" + dice.below(nextName));
          case 4 -> column + " TYPE " + field.kind().wider().orElse(field.kind()).type;
          case 5 -> column + dice.pick(" SET NOT NULL", " DROP NOT NULL");
          case 6 -> column + dice.pick(" SET DEFAULT " + literal(field), " DROP DEFAULT");
          case 7 -> "ADD COLUMN c" + dice.below(nextName) + " integer" + dice.pick("", " NOT NULL");
          default -> "RENAME TO t" + nextName++;
        };
  }

  String insert(Shape table) {
    hazard = dice.oneIn(8) ? Hazard.NULLS : Hazard.NONE;
    List<Field> given = dice.oneIn(3) ? dice.some(table.fields(), 3) : table.fields();
    return into(table, given)
        + " VALUES "
        + each(
            IntStream.range(0, 1 + dice.below(6)).boxed().toList(),
            unused ->
                "("
                    + nextId++
                    + ", "
                    + each(given, field -> dice.oneIn(10) ? "DEFAULT" : constant(field))
                    + ")");
  }

  String change(Shape table, Shape other) {
    hazard =
        dice.pick(List.of(Hazard.NONE, Hazard.NONE, Hazard.NONE, Hazard.NULLS, Hazard.OVERFLOW));
    String target = table.name() + " AS t";
    String joined =
        other.name() + " AS o WHERE o.id % 7 = t.id % 7 AND " + predicate(other, "o.", 1);
    return switch (dice.below(12)) {
      case 0, 1, 2 ->
          "UPDATE "
              + target
              + " SET "
              + assignments(table)
              + " WHERE "
              + predicate(table, "t.", 1)
              + returning();
      case 3 -> "UPDATE " + target + " SET " + assignments(table) + " FROM " + joined + returning();
      case 4, 5 ->
          "DELETE FROM "
              + target
              + " WHERE "
              + predicate(table, "t.", 0)
              + " AND t.id % 2 = "
              + dice.below(2)
              + returning();
      case 6 -> "DELETE FROM " + target + " USING " + joined + " AND t.id % 3 = 0" + returning();
      case 7, 8 -> upsert(table);
      case 9, 10 -> merge(table);
      default -> copy(table);
    };
  }

  private String copy(Shape table) {
    nextId += 8;
    return into(table, table.fields())
        + " SELECT "
        + (nextId - 9)
        + " + row_number() OVER (ORDER BY id), "
        + each(table.fields(), this::value)
        + " FROM (SELECT * FROM "
        + table.name()
        + " ORDER BY id DESC LIMIT 8) AS t";
  }

  private String upsert(Shape table) {
    Field field = dice.pick(table.fields());
    return "INSERT INTO "
        + table.name()
        + " AS t (id, "
        + each(table.fields(), Field::name)
        + ") VALUES "
        + each(usedIds(), id -> "(" + id + ", " + each(table.fields(), this::literal) + ")")
        + " ON CONFLICT (id) DO "
        + dice.pick(
            "NOTHING",
            "UPDATE SET " + field.name() + " = excluded." + field.name(),
            "UPDATE SET " + assignments(table) + " WHERE " + predicate(table, "t.", 0))
        + returning();
  }

  private String merge(Shape table) {
    return "MERGE INTO "
        + table.name()
        + " AS t USING (VALUES "
        + each(usedIds(), id -> "(" + id + ")")
        + ") AS s(id) ON t.id = s.id"
        + " WHEN MATCHED AND "
        + predicate(table, "t.", 0)
        + " THEN "
        + dice.pick("DELETE", "DO NOTHING", "UPDATE SET " + assignments(table))
        + " WHEN MATCHED THEN UPDATE SET "
        + assignments(table)
        + " WHEN NOT MATCHED"
        + dice.pick("", " AND s.id % 2 = 0")
        + " THEN INSERT (id, "
        + each(table.fields(), Field::name)
        + ") VALUES (s.id, "
        + each(table.fields(), this::literal)
        + ")";
  }

  // Tarn's plain INSERT does not enforce the key, so only statements that do may name an old one.
  private List<Integer> usedIds() {
    nextId++;
    return dice.some(IntStream.range(Math.max(1, nextId - 30), nextId).boxed().toList(), 6);
  }

  String query(Shape table, Shape other) {
    Field field = dice.pick(table.fields());
    String from = " FROM " + table.name() + " AS t";
    String where = " WHERE " + predicate(table, "t.", 2);
    return switch (dice.below(6)) {
      case 0 -> "SELECT " + field.name() + ", count(*), sum(id)" + from + where + " GROUP BY 1";
      case 1 ->
          "SELECT id"
              + from
              + where
              + " ORDER BY "
              + field.name()
              + dice.pick("", " DESC")
              + ", id LIMIT 3";
      case 2 ->
          "SELECT t.id, o.id"
              + from
              + dice.pick(" JOIN ", " LEFT JOIN ", " FULL JOIN ")
              + other.name()
              + " AS o ON o.id % 5 = t.id % 5"
              + where
              + " AND "
              + predicate(other, "o.", 0);
      case 3 ->
          "SELECT id"
              + from
              + " WHERE "
              + field.name()
              + dice.pick(" IN", " NOT IN")
              + " (SELECT "
              + field.name()
              + from
              + where
              + " AND "
              + field.name()
              + " IS NOT NULL) AND "
              + field.name()
              + " IS NOT NULL";
      default -> "SELECT *" + from + where;
    };
  }

  private String predicate(Shape table, String qualifier, int depth) {
    Field field = dice.pick(table.fields());
    String column = qualifier + field.name();
    return switch (dice.below(depth > 0 ? 10 : 7)) {
      case 0 -> column + dice.pick(" IS NULL", " IS NOT NULL");
      case 1 ->
          column + dice.pick(" IN (", " NOT IN (") + literal(field) + ", " + literal(field) + ")";
      case 2 -> qualifier + "id" + dice.pick(" < ", " > ", " <> ") + dice.below(nextId);
      case 3, 4, 5, 6 ->
          column
              + dice.pick(" = ", " <> ", " < ", " <= ", " > ", " >= ", " IS DISTINCT FROM ")
              + literal(field);
      case 7 -> "NOT (" + predicate(table, qualifier, depth - 1) + ")";
      default ->
          "("
              + predicate(table, qualifier, depth - 1)
              + dice.pick(" AND ", " OR ")
              + predicate(table, qualifier, depth - 1)
              + ")";
    };
  }

  private String assignments(Shape table) {
    return each(dice.some(table.fields(), 2), field -> field.name() + " = " + value(field));
  }

  private String value(Field field) {
    if (hazard == Hazard.OVERFLOW) {
      return field.in(field.kind().risky, "t.");
    }
    return dice.oneIn(3) ? constant(field) : field.in(dice.pick(field.kind().safe()), "t.");
  }

  private String constant(Field field) {
    return (!field.notNull() || hazard == Hazard.NULLS) && dice.oneIn(4) ? "NULL" : literal(field);
  }

  private String literal(Field field) {
    return dice.pick(field.kind().literals());
  }

  private String returning() {
    return dice.oneIn(3) ? " RETURNING t.*" : "";
  }

  private static String into(Shape table, List<Field> fields) {
    return "INSERT INTO " + table.name() + " (id, " + each(fields, Field::name) + ")";
  }

  private static <T> String each(List<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", "));
  }
}
