package dev.tarn.pipeline.mirror;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;

/** Random statements on a table of each kind that a mirror tells apart. None of them can fail. */
record RandomChanges(Random random) {
  private static final int KEYS = 12;

  static final List<String> TABLES = List.of("keyed", "composite", "whole", "bag");

  static final String DEFINITIONS =
      """
      CREATE TABLE keyed (id int PRIMARY KEY, part text NOT NULL, n int, big text, other text);
      CREATE TABLE composite (LIKE keyed, PRIMARY KEY (part, id));
      CREATE TABLE whole (LIKE keyed, PRIMARY KEY (id) DEFERRABLE);
      CREATE TABLE bag (LIKE keyed);
      ALTER TABLE whole REPLICA IDENTITY FULL;
      ALTER TABLE bag REPLICA IDENTITY FULL;
      """
          + TABLES.stream()
              .map(
                  "ALTER TABLE %s ALTER big SET STORAGE EXTERNAL, ALTER other SET STORAGE EXTERNAL;"
                      ::formatted)
              .collect(joining());

  String next() {
    String table = pick(TABLES);
    int id = random.nextInt(KEYS);
    int other = random.nextInt(KEYS);
    String sql =
        switch (random.nextInt(12)) {
          case 0, 1, 2, 3 ->
              table.equals("bag")
                  ? "INSERT INTO bag SELECT %d, 'a', NULL, %s, NULL FROM generate_series(0, %d)"
                      .formatted(id % 3, text(), random.nextInt(3))
                  : "INSERT INTO # SELECT %1$d, 'a', 0, %2$s, %3$s WHERE NOT EXISTS (SELECT FROM # WHERE id = %1$d)"
                      .formatted(id, text(), text());
          case 4 -> "UPDATE # SET n = n + 1 WHERE id %% 3 = %d".formatted(id % 3);
          case 5 ->
              "UPDATE # SET %s = %s WHERE id = %d"
                  .formatted(pick(List.of("big", "other")), text(), id);
          case 6 ->
              "UPDATE # SET part = '%s' WHERE id >= %d".formatted(pick(List.of("a", "b", "")), id);
          case 7 ->
              "UPDATE # SET id = %2$d WHERE id = %1$d AND NOT EXISTS (SELECT FROM # WHERE id = %2$d)"
                  .formatted(id, other);
          case 8 -> swap(table, id, other);
          case 9 ->
              "UPDATE # SET id = id + 100; UPDATE # SET id = (id + %d) %% %d"
                  .formatted(other, KEYS);
          case 10 ->
              "DELETE FROM # WHERE ctid IN (SELECT ctid FROM # WHERE id %% 3 = %d LIMIT 1)"
                  .formatted(id % 3);
          default -> random.nextInt(5) == 0 ? "TRUNCATE #" : "UPDATE # SET n = n WHERE id = " + id;
        };
    return sql.replace("#", table);
  }

  /** Where the key is checked late, two rows hold the same one for a while. */
  private static String swap(String table, int id, int other) {
    return table.equals("whole") || table.equals("bag")
        ? "UPDATE # SET id = %1$d + %2$d - id WHERE id IN (%1$d, %2$d)".formatted(id, other)
        : "UPDATE # SET id = -1 WHERE id = %1$d; UPDATE # SET id = %1$d WHERE id = %2$d; UPDATE # SET id = %2$d WHERE id = -1"
            .formatted(id, other);
  }

  private String text() {
    return switch (random.nextInt(6)) {
      case 0 -> "NULL";
      case 1 -> pick(List.of("''", "E'a,\"b\"\\r\\n1,2'", "chr(65279) || 'é'"));
      default -> "repeat('%d', 3000)".formatted(random.nextInt(100));
    };
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
