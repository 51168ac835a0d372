package dev.tarn.pipeline.mirror.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.SqlType;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.testing.Patience;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaChangesTest extends WithSource {
  private static final String TABLE =
      """
      CREATE TYPE mood AS ENUM ('ok');
      CREATE TABLE t (id int PRIMARY KEY, a int, b varchar(3), m mood, g int GENERATED ALWAYS AS (id) STORED, z int);
      INSERT INTO t (id, a, b, m, z) VALUES (1, 1, 'one', 'ok', 1)
      """;

  private static final String PARTITIONED =
      """
      CREATE TABLE p (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
      CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
      CREATE TABLE p2 (n int, id int PRIMARY KEY);
      ALTER TABLE p ATTACH PARTITION p2 FOR VALUES FROM (10) TO (20);
      INSERT INTO p VALUES (1, 1), (11, 11)
      """;

  @Test
  void eachRowIsReadWithTheShapeOfItsTime() throws Exception {
    mirror(TABLE);
    database.run(
        "INSERT INTO t (id, a) VALUES (2, 2)",
        "ALTER TABLE t ADD c int DEFAULT 11, ADD tags text[] DEFAULT '{x,\"y z\"}', ADD e text DEFAULT ''",
        "ALTER TABLE t ALTER c SET DEFAULT 22; INSERT INTO t (id, a) VALUES (3, 3)",
        "ALTER TABLE t DROP a; INSERT INTO t (id) VALUES (4); ALTER TABLE t ADD a text; INSERT INTO t (id, a) VALUES (5, 'new')",
        "ALTER TABLE t ALTER b TYPE varchar(9); ALTER TABLE t RENAME b TO wide; UPDATE t SET wide = 'longer' WHERE id = 2",
        "ALTER TYPE mood ADD VALUE 'fine' BEFORE 'ok'",
        "ALTER TABLE t RENAME TO u; UPDATE u SET m = 'fine' WHERE id = 3");
    replica.catchUp();

    replica.assertEqualsSource("u");
    assertThat(replica.table("u").columns())
        .extracting(column -> column.id() + " " + column.name())
        .containsExactly("1 id", "3 wide", "4 m", "6 z", "7 c", "8 tags", "9 e", "10 a");
    assertThat(replica.table("u").column("3").orElseThrow().type())
        .isEqualTo(new SqlType.Varchar(9));
  }

  @Test
  void ddlThatNoChangeFollowsIsFoundByARunningFeed() throws Exception {
    mirror(TABLE);
    database.run("VACUUM FULL t");
    replica.catchUp();
    database.run(
        "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME z TO a; ALTER TABLE t RENAME x TO z",
        "ALTER TABLE t ADD f boolean DEFAULT true");
    Patience.eventually(
        () -> {
          replica.poll();
          assertThat(replica.table("t").columns())
              .extracting(SourceColumn::name)
              .containsExactly("id", "z", "b", "m", "a", "f");
        });
    replica.assertEqualsSource("t");
  }

  @Test
  void shapesThatACopyAlreadyHoldsArePassedOver() throws Exception {
    mirror(TABLE);
    database.run(
        "UPDATE t SET a = 2",
        "ALTER TABLE t ALTER a TYPE bigint, DROP b",
        "UPDATE t SET a = 3",
        "ALTER TABLE t RENAME z TO y");
    replica.copy(List.of(replica.table("t")));
    database.run("INSERT INTO t (id, a) VALUES (2, 5000000000)");
    replica.catchUp();

    replica.assertEqualsSource("t");
  }

  @Test
  void partitionsAreTheirTable() throws Exception {
    mirror(PARTITIONED);
    database.run(
        "UPDATE p SET id = 12 WHERE id = 1",
        "ALTER TABLE p ADD c int DEFAULT 7",
        "CREATE TABLE p3 PARTITION OF p FOR VALUES FROM (20) TO (30)",
        "INSERT INTO p3 VALUES (21, 21, 8); UPDATE p2 SET n = 0");
    replica.catchUp();

    replica.assertEqualsSource("p");
    assertThat(replica.source.tables("public", List.of()))
        .extracting(SourceTable::name)
        .containsExactly("p");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ALTER TABLE t ADD r float8 DEFAULT random()                              | rewrote
      ALTER TABLE t ALTER a TYPE int USING a + 1                               | rewrote
      ALTER TABLE t ALTER a TYPE bigint; UPDATE t SET a = 5000000000           | rewrote
      ALTER TABLE t ALTER g DROP EXPRESSION                                    | redefined
      ALTER TYPE mood RENAME VALUE 'ok' TO 'good'                              | redefined
      ALTER TABLE t DROP z, ADD z int; UPDATE t SET z = 2                      | dropped and added
      ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (a)                | key
      ALTER PUBLICATION PUB DROP TABLE t; UPDATE t SET a = 2; ALTER PUBLICATION PUB ADD TABLE t | publication
      UPDATE t SET a = 2; DROP TABLE t                                         | dropped
      TRUNCATE p1                                                              | partition
      ALTER TABLE p DETACH PARTITION p1                                        | partition
      CREATE TABLE p3 (LIKE p); INSERT INTO p3 VALUES (21); ALTER TABLE p ATTACH PARTITION p3 DEFAULT | partition
      CREATE TABLE p3 PARTITION OF p DEFAULT; INSERT INTO p VALUES (21); DROP TABLE p3 | partition
      CREATE TABLE p3 PARTITION OF p DEFAULT; INSERT INTO p VALUES (21); COMMIT; TRUNCATE p3 | partition
      """)
  void whatTheLogDoesNotShowIsTold(String change, String reason) throws Exception {
    mirror(TABLE, PARTITIONED);
    database.run(change.replace(" PUB ", " " + database.mirror.unique() + " "));

    Patience.eventually(
        () -> {
          replica.poll();
          assertThat(replica.told).singleElement().asString().contains(reason);
        });
  }

  @Test
  void aTableThatLosesItsKeyIsWithdrawnSoThatTheSourceCanUpdateIt() throws Exception {
    mirror(TABLE);
    database.run("ALTER TABLE t DROP CONSTRAINT t_pkey");
    assertThatThrownBy(replica::catchUp).hasMessageContaining("has no key");
    replica.source.track(List.of(replica.table("t")));
    database.run("UPDATE t SET a = 2", "ALTER TABLE t ADD PRIMARY KEY (id)");
    replica.catchUp();

    assertThat(replica.told).containsExactly("it was missing from the publication");
  }

  /** Names come from a few, so that the log's often mislead. */
  @Test
  void afterRandomDdlATableIsRightOrSaidToNeedACopy() throws Exception {
    int rounds = Integer.getInteger("rounds", 12);
    mirror("CREATE TABLE t (id serial PRIMARY KEY)");
    Random random = new Random(5);
    List<String> used = new ArrayList<>();
    List<String> free = new ArrayList<>(List.of("a", "b", "c", "d", "e"));
    int followed = 0;
    for (int round = 0; round < rounds; round++) {
      List<String> steps = new ArrayList<>();
      for (int step = random.nextInt(5); step >= 0; step--) {
        steps.add(randomDdl(random, used, free));
        steps.add(
            "INSERT INTO t VALUES (DEFAULT"
                + used.stream().map(name -> ", '" + random.nextInt(1000) + "'").collect(joining())
                + ")");
      }
      database.run(steps.toArray(String[]::new));
      replica.catchUp();
      if (replica.told.isEmpty()) {
        replica.assertEqualsSource("t");
        assertThat(replica.table("t").columns())
            .isEqualTo(replica.source.tables("public", List.of()).get(0).columns());
        followed++;
      } else {
        replica.told.clear();
        replica.copy(List.of(replica.table("t")));
      }
    }
    assertThat(followed).isGreaterThan(rounds / 3);
  }

  /** Keeps {@code used} in the order of the columns. */
  private static String randomDdl(Random random, List<String> used, List<String> free) {
    Collections.shuffle(free, random);
    int kind = used.isEmpty() ? 0 : free.isEmpty() ? 1 : random.nextInt(5) % 3;
    if (kind == 0) {
      used.add(free.remove(0));
      return "ALTER TABLE t ADD "
          + used.get(used.size() - 1)
          + (random.nextBoolean() ? " int" : " text")
          + (random.nextBoolean() ? " DEFAULT '7'" : "");
    }
    int place = random.nextInt(used.size());
    String old = kind == 1 ? used.remove(place) : used.set(place, free.remove(0));
    free.add(old);
    return kind == 1
        ? "ALTER TABLE t DROP " + old
        : "ALTER TABLE t RENAME " + old + " TO " + used.get(place);
  }
}
