package dev.tarn.pipeline.mirror;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Plays random transactions on PostgreSQL, while the lake restarts, copies again and compacts.
 * {@code -Dseed=7} plays one seed.
 */
class MirrorPropertyTest {
  private static final String COLUMNS = "id, part, n, md5(big), md5(other)";

  private static Postgres postgres;

  @BeforeAll
  static void start() throws Exception {
    postgres = Postgres.startLogical();
  }

  @AfterAll
  static void stop() throws IOException {
    postgres.close();
  }

  @Test
  void everyCommitShowsTheSourceAsItOnceWas(@TempDir Path folder) throws Exception {
    play(Integer.getInteger("seed", 1), folder);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5, 6, 7})
  void soItDoesWithMoreSeeds(int seed, @TempDir Path folder) throws Exception {
    play(seed, folder);
  }

  private static void play(int seed, Path folder) throws Exception {
    Random random = new Random(seed);
    RandomChanges changes = new RandomChanges(random);
    try (MirroredDatabase source = new MirroredDatabase(postgres, LakeOptions.in(folder))) {
      source.run(
          RandomChanges.DEFINITIONS
              + "CREATE TABLE clock (id int PRIMARY KEY, n int); INSERT INTO clock VALUES (1, 0)");
      List<List<String>> states = new ArrayList<>(List.of(source.rows(everything(table -> table))));
      for (int round = 0; round < 16; round++) {
        if (round == 1) {
          source.lake.run(
              "CREATE MIRROR m FROM app TABLES (clock, keyed PARTITIONED BY (part), composite, whole, bag) INTO silver WITH (history = 'bronze', lag = '50 milliseconds')");
        } else if (round > 1) {
          disturb(source.lake, random);
        }
        for (int count = 1 + random.nextInt(25); count > 0; count--) {
          source.run(
              Stream.generate(changes::next)
                  .limit(1 + random.nextInt(6))
                  .collect(joining("; ", "UPDATE clock SET n = n + 1; ", "")));
          states.add(source.rows(everything(table -> table)));
        }
        if (round % 4 != 0) {
          source.lake.await(
              "SELECT n, error FROM sys.mirrors LEFT JOIN silver.clock ON true",
              (states.size() - 1) + "|NULL");
        }
      }
      checkCommits(source.lake, states);
      assertThat(source.lake.rows(everything(MirrorPropertyTest::replayed)))
          .containsExactlyInAnyOrderElementsOf(states.get(states.size() - 1));
    }
  }

  private static void disturb(TestLake lake, Random random) {
    String table = RandomChanges.TABLES.get(random.nextInt(RandomChanges.TABLES.size()));
    switch (random.nextInt(14)) {
      case 0 -> lake.restart();
      case 1 -> lake.run("ALTER MIRROR m RESYNC TABLE " + table);
      case 2 -> lake.run("ALTER MIRROR m RESYNC");
      case 3, 4, 5 -> lake.run("OPTIMIZE silver." + table);
      case 6, 7 -> lake.run("FLUSH silver." + table);
      case 8, 9 -> lake.run("ALTER TABLE silver." + table + " SET (tail_rows = 0)");
      default -> {}
    }
  }

  private static void checkCommits(TestLake lake, List<List<String>> states) {
    List<String> commits =
        lake.rows(
            "SELECT commit_id FROM sys.commits WHERE branch = 'main' AND message = 'MIRROR \"m\"' ORDER BY 1");
    assertThat(commits).hasSizeGreaterThanOrEqualTo(12);
    for (String commit : commits) {
      UnaryOperator<String> then = table -> "silver.%s AT (VERSION => %s)".formatted(table, commit);
      int tick = Integer.parseInt(lake.value("SELECT n FROM " + then.apply("clock")));
      assertThat(lake.rows(everything(then)))
          .as("commit %s, after transaction %d", commit, tick)
          .containsExactlyInAnyOrderElementsOf(states.get(tick));
    }
  }

  /** The rows that a table's history leaves, as a user would work them out. */
  private static String replayed(String table) {
    String since =
        "bronze.%1$s WHERE _position > (SELECT coalesce(max(_position), 0) FROM bronze.%1$s WHERE _change = 'truncate')"
            .formatted(table);
    String rows = "SELECT id, part, n, big, other FROM ";
    return switch (table) {
      case "bag" ->
          "(%1$s AND _change <> 'delete' EXCEPT ALL %1$s AND _change = 'delete') r"
              .formatted(rows + since);
      // While two rows hold one key, its latest change may be the delete of the earlier.
      case "whole" -> "silver.whole";
      default ->
          "(%s(SELECT *, row_number() OVER (PARTITION BY %s ORDER BY _position DESC) AS age FROM %s) h WHERE age = 1 AND _change <> 'delete') r"
              .formatted(rows, table.equals("keyed") ? "id" : "part, id", since);
    };
  }

  private static String everything(UnaryOperator<String> relation) {
    return RandomChanges.TABLES.stream()
        .map(table -> "SELECT '%s', %s FROM %s".formatted(table, COLUMNS, relation.apply(table)))
        .collect(joining(" UNION ALL "));
  }
}
