package dev.tarn.engine.property;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Several connections' transactions, shuffled. No statement names a row that another open
 * transaction wrote, so PostgreSQL never waits. Where it refuses a statement for a row that a
 * committed one wrote, Tarn must refuse the COMMIT.
 */
final class Interleaving {
  private static final List<String> CONNECTIONS = List.of("s1", "s2", "s3");
  private static final List<String> TABLES = List.of("a", "b");
  private static final int ROWS = 12;

  /** Upserts have keys of their own: PostgreSQL's would see past its snapshot to a deletion. */
  private static final int FIRST_UPSERTED = 1000;

  private final Twins twins;
  private final Dice dice;
  private final Map<String, Set<String>> written = new TreeMap<>();
  private int nextId = ROWS + 1;

  Interleaving(Twins twins, Dice dice) {
    this.twins = twins;
    this.dice = dice;
  }

  void play(int steps) throws SQLException {
    for (String table : TABLES) {
      twins.both(
          "",
          "CREATE TABLE " + table + " (id int PRIMARY KEY, n int)",
          " PARTITIONED BY "
              + partitioning()
              + " WITH (format_version = "
              + dice.pick("2", "3")
              + ")");
      twins.both(
          "", "INSERT INTO " + table + " SELECT i, 0 FROM generate_series(1, " + ROWS + ") g(i)");
    }
    for (int i = 0; i < steps; i++) {
      step(dice.pick(CONNECTIONS));
    }
    for (String connection : List.copyOf(written.keySet())) {
      end(connection, "COMMIT");
    }
  }

  private String partitioning() {
    return dice.pick("()", "(bucket(3, id))", "(truncate(2, n))", "(id)");
  }

  private void step(String connection) throws SQLException {
    String table = dice.pick(TABLES);
    int roll = dice.below(20);
    if (!written.containsKey(connection)) {
      written.put(connection, new HashSet<>());
      twins.both(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ");
      twins.both(connection, "SELECT * FROM " + table);
    } else if (roll < 5) {
      end(connection, dice.oneIn(6) ? "ROLLBACK" : "COMMIT");
    } else if (roll < 7) {
      twins.both(connection, "SELECT * FROM " + table);
    } else if (roll < 8) {
      twins.succeed(
          "",
          "ALTER TABLE "
              + table
              + " SET "
              + dice.pick("PARTITIONED BY " + partitioning(), "(format_version = 3)"));
    } else if (roll < 10) {
      write("", table);
    } else {
      write(connection, table);
    }
  }

  private void write(String connection, String table) throws SQLException {
    int kind = dice.below(8);
    List<Integer> ids =
        kind == 0
            ? List.of(nextId++)
            : dice.some(
                (kind < 3
                        ? IntStream.range(FIRST_UPSERTED, FIRST_UPSERTED + 8)
                        : IntStream.range(1, nextId))
                    .filter(
                        id ->
                            written.entrySet().stream()
                                .noneMatch(
                                    open ->
                                        !open.getKey().equals(connection)
                                            && open.getValue().contains(table + id)))
                    .boxed()
                    .collect(
                        Collectors.collectingAndThen(
                            Collectors.toList(),
                            free -> free.isEmpty() ? List.of(-nextId++) : free)),
                3);
    ids.forEach(id -> written.getOrDefault(connection, new HashSet<>()).add(table + id));
    String list = ids.stream().map(String::valueOf).collect(joining(", "));
    String rows = ids.stream().map(id -> "(" + id + ", 1)").collect(joining(", "));
    String sql =
        switch (kind) {
          case 0 -> "INSERT INTO " + table + " VALUES " + rows;
          case 1, 2 ->
              "INSERT INTO "
                  + table
                  + " AS t VALUES "
                  + rows
                  + " ON CONFLICT (id) DO UPDATE SET n = t.n + 1";
          case 3 -> "DELETE FROM " + table + " WHERE n > 0 AND id IN (" + list + ")";
          case 4 ->
              "MERGE INTO "
                  + table
                  + " AS t USING (VALUES "
                  + rows
                  + ") AS s(id, n) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + s.n";
          default -> "UPDATE " + table + " SET n = n + 1 WHERE id IN (" + list + ")";
        };
    Twins.Outcome outcome = twins.onPostgres(connection, sql);
    if (outcome.state().equals("40001")) {
      twins.onPostgres(connection, "ROLLBACK");
      twins.succeed(connection, sql);
      twins.expect(connection, "COMMIT", outcome);
      written.remove(connection);
    } else {
      twins.expect(connection, sql, outcome);
    }
  }

  private void end(String connection, String sql) throws SQLException {
    twins.both(connection, sql);
    written.remove(connection);
    twins.both("", "SELECT 'a', * FROM a UNION ALL SELECT 'b', * FROM b");
  }
}
