package dev.tarn.pipeline.dynamic;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries over random changes. Each refresh must be incremental, and must leave what the
 * query gives when it is run afresh. {@code -Dseed=7} plays one seed.
 */
class RefreshPropertyTest {

  private static final List<String> TABLES = List.of("t1", "t2", "t3");
  private static final int ROUNDS = 4;

  private static TestLake lake;

  @BeforeAll
  static void open(@TempDir Path folder) {
    lake = new TestLake(LakeOptions.in(folder));
  }

  @AfterAll
  static void close() {
    try (TestLake last = lake) {
      assertThat(last.lake().check().problems()).isEmpty();
    }
  }

  /** A seed's number picks the outermost shape, so these have each one. */
  static IntStream seeds() {
    Integer only = Integer.getInteger("seed");
    return only != null ? IntStream.of(only) : IntStream.range(0, RandomQueries.SHAPES.size());
  }

  static IntStream moreSeeds() {
    return IntStream.range(RandomQueries.SHAPES.size(), Integer.getInteger("seeds", 600));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachRefreshEqualsTheQueryRunAfresh(int seed) {
    new Play(seed).run();
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("moreSeeds")
  void andSoItDoesForManyMoreSeeds(int seed) {
    new Play(seed).run();
  }

  private static final class Play {

    private final int seed;
    private final Random random;
    private final List<String> log = new ArrayList<>();

    Play(int seed) {
      this.seed = seed;
      this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    void run() {
      try {
        play();
      } catch (TarnException | AssertionError failure) {
        throw new AssertionError(
            "seed " + seed + ": " + failure.getMessage() + "\n" + String.join(";\n", log), failure);
      }
    }

    private void play() {
      execute("CREATE SCHEMA s" + seed + "; SET search_path = s" + seed);
      for (String table : TABLES) {
        execute("CREATE TABLE " + table + " (k int, g text, v int) " + layout());
        insert(table, random.nextInt(12));
      }
      List<String> inputs = new ArrayList<>(TABLES);
      RandomQueries queries = new RandomQueries(random, inputs, this::execute);
      Map<String, String> dynamic = new LinkedHashMap<>();
      if (random.nextInt(3) == 0) {
        create(dynamic, "upstream", queries.query(random.nextInt(RandomQueries.SHAPES.size()), 0));
        inputs.addAll(List.of("upstream", "upstream"));
      }
      create(dynamic, "d", queries.query(seed, random.nextInt(3)));
      for (int round = 0; round < ROUNDS; round++) {
        for (int i = random.nextInt(3); i < 4; i++) {
          change(pick(TABLES));
        }
        if (random.nextInt(3) == 0) {
          execute(pick(List.of("FLUSH ", "OPTIMIZE ")) + pick(List.of("t1", "t2", "t3", "d")));
        }
        refresh(dynamic);
      }
      // Whichever tables the query reads, this gives it something to do.
      TABLES.forEach(table -> insert(table, 1));
      refresh(dynamic);
      assertThat(
              lake.rows(
                  "SELECT DISTINCT mode, reason FROM sys.refreshes WHERE schema_name = 's"
                      + seed
                      + "' ORDER BY 1"))
          .containsExactly("full|the table is new", "incremental|NULL");
    }

    private void create(Map<String, String> dynamic, String name, String query) {
      execute(
          "CREATE DYNAMIC TABLE "
              + name
              + " TARGET_LAG DOWNSTREAM REFRESH_MODE INCREMENTAL "
              + layout()
              + " AS "
              + query);
      dynamic.put(name, query);
      requireCurrent(Map.of(name, query));
    }

    /** The last one comes first, and so must itself refresh any other that it reads. */
    private void refresh(Map<String, String> dynamic) {
      dynamic.keySet().stream().sorted().forEach(name -> execute("REFRESH DYNAMIC TABLE " + name));
      requireCurrent(dynamic);
    }

    private void requireCurrent(Map<String, String> dynamic) {
      dynamic.forEach(
          (name, query) ->
              assertThat(lake.rows("SELECT * FROM " + name))
                  .as(name)
                  .containsExactlyInAnyOrderElementsOf(lake.rows(query)));
    }

    private String layout() {
      return pick(
          List.of(
              "",
              "",
              "WITH (tail_rows = 0)",
              "WITH (format_version = 3, tail_rows = 3)",
              "PARTITIONED BY (g)"));
    }

    private void change(String table) {
      String rows =
          pick(
              List.of(
                  "k = " + number(),
                  "v = " + number(),
                  "g = " + text(),
                  "k IS NULL",
                  "v > 3",
                  "true"));
      switch (random.nextInt(6)) {
        case 0, 1 -> insert(table, 1 + random.nextInt(5));
        case 2 -> execute("DELETE FROM " + table + " WHERE " + rows);
        case 3 ->
            execute("INSERT INTO " + table + " SELECT * FROM " + table + " WHERE k = " + number());
        default ->
            execute(
                "UPDATE %s SET %s WHERE %s"
                    .formatted(
                        table,
                        pick(
                            List.of(
                                "k = " + number(), "g = " + text(), "v = (v + 1) % 6", "v = v")),
                        rows));
      }
    }

    private void insert(String table, int count) {
      if (count > 0) {
        execute(
            Stream.generate(() -> "(%s, %s, %s)".formatted(number(), text(), number()))
                .limit(count)
                .collect(joining(", ", "INSERT INTO " + table + " VALUES ", "")));
      }
    }

    private String number() {
      return pick(List.of("NULL", "0", "1", "2", "3", "4", "5"));
    }

    private String text() {
      return pick(List.of("NULL", "''", "'a'", "'b'"));
    }

    private String pick(List<String> choices) {
      return choices.get(random.nextInt(choices.size()));
    }

    private void execute(String sql) {
      log.add(sql);
      lake.run(sql);
    }
  }
}
