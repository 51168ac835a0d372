package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class TrinoTest {
  private static Trino trino;

  private final Engines others = Engines.of(Lakehouse.ANA);

  @BeforeAll
  static void start() throws Exception {
    trino = new Trino(Lakehouse.shared(), Lakehouse.ANA);
  }

  @Test
  void trinoTakesItsTurnOnATable() {
    others.sql().run("CREATE TABLE with_trino (id int, region text) PARTITIONED BY (region)");
    others.sql().run("INSERT INTO with_trino VALUES (1, 'eu'), (2, 'eu'), (3, 'eu'), (4, 'eu')");
    String first = others.snapshot("with_trino");
    others.spark().run("INSERT INTO public.with_trino VALUES (5, 'us')");
    others.python("with_trino", "t.append(records(t, (6, 'us')))");
    others.sql().run("DELETE FROM with_trino WHERE id = 1");
    allSee("with_trino", "2|eu", "3|eu", "4|eu", "5|us", "6|us");

    trino.run("INSERT INTO with_trino VALUES (7, 'us'), (8, 'us')");
    trino.run("DELETE FROM with_trino WHERE id IN (2, 5)");
    trino.run("ALTER TABLE with_trino ADD COLUMN note varchar");
    trino.run("UPDATE with_trino SET note = 'trino' WHERE id = 7");
    others.sql().run("DELETE FROM with_trino WHERE id IN (3, 8)");
    allSee("with_trino", "4|eu|null", "6|us|null", "7|us|trino");

    trino.run("ALTER TABLE with_trino EXECUTE optimize");
    allSee("with_trino", "4|eu|null", "6|us|null", "7|us|trino");
    assertThat(trino.run("SELECT id FROM with_trino FOR VERSION AS OF %s", first))
        .containsExactlyInAnyOrder("1", "2", "3", "4");
  }

  @Test
  void trinoMakesItsOwnSchemaAndTable() {
    trino.run("CREATE SCHEMA made");
    trino.run("CREATE TABLE made.by_trino AS SELECT 1 AS id");
    trino.run("ALTER TABLE made.by_trino RENAME TO public.by_trino");
    others.sql().run("INSERT INTO by_trino VALUES (2)");

    allSee("by_trino", "1", "2");

    trino.run("DROP TABLE by_trino");
    others.sql().run("UNDROP TABLE by_trino");
    allSee("by_trino", "1", "2");
  }

  private void allSee(String table, String... rows) {
    others.allSee(table, rows);
    assertThat(trino.run("SELECT * FROM %s", table)).as("Trino").containsExactlyInAnyOrder(rows);
  }
}
