package dev.tarn.engine.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Refs;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LineageCostTest {
  @TempDir Path folder;
  private Lake lake;
  private TestSession admin;

  @BeforeEach
  void open() {
    lake = Lake.open(LakeOptions.in(folder));
    admin = new TestSession(lake);
    admin.run("CREATE TABLE leads AS SELECT 1 AS id, 'a@example.com' AS email");
    admin.run("SECURITY LABEL ON COLUMN leads.email IS 'pii'");
  }

  @AfterEach
  void close() {
    admin.close();
    lake.close();
  }

  private int storedEdges() {
    return lake.resources().catalog().lineage().all().size();
  }

  private long rulesVersion() {
    Refs refs = lake.resources().catalog().refs();
    return refs.headOf(refs.find(Ref.MAIN).orElseThrow()).orElseThrow().rulesVersion();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO mailing SELECT email FROM leads",
        "CREATE OR REPLACE TABLE mailing AS SELECT email FROM leads",
        "CREATE OR REPLACE TABLE mailing (email text); INSERT INTO mailing SELECT email FROM leads"
      })
  void theSameWorkAgainAddsNeitherRowsNorAVersionOfTheRules(String work) {
    admin.run("CREATE TABLE mailing AS SELECT email FROM leads");
    long version = rulesVersion();

    for (int night = 0; night < 3; night++) {
      List.of(work.split(";")).forEach(admin::run);
    }

    assertThat(storedEdges()).isEqualTo(2);
    assertThat(rulesVersion()).isEqualTo(version);
  }

  @Test
  void replacementsOnBranchesThatComeAndGoDoNotPileUp() {
    admin.run("CREATE TABLE mailing AS SELECT email FROM leads");

    for (int night = 0; night < 4; night++) {
      admin.run("CREATE BRANCH night" + night);
      admin.run("USE BRANCH night" + night);
      admin.run("CREATE OR REPLACE TABLE mailing AS SELECT email FROM leads");
      admin.run("USE BRANCH main");
      admin.run("DROP BRANCH night" + night);
    }

    // Those of main, and those of the last night.
    assertThat(storedEdges()).isEqualTo(4);
    assertThat(admin.value("SELECT count(*) FROM sys.lineage")).isEqualTo("2");
  }

  @Test
  void aDroppedTablesLineageGoesWhenItCanNoLongerComeBack() {
    admin.run("CREATE TABLE stays AS SELECT id FROM leads");
    admin.run("CREATE TABLE goes AS SELECT id, email FROM leads");
    admin.run("DROP TABLE goes");
    admin.run("VACUUM");
    assertThat(storedEdges()).isEqualTo(5);

    admin.run("VACUUM RETAIN '0 seconds'");

    assertThat(storedEdges()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          INSERT INTO t VALUES (2, upper('x'), 0)                                                  ; 0
          INSERT INTO t SELECT range, 'x', 0 FROM range(3)                                         ; 0
          UPDATE t SET n = n * 2 + 1, a = upper(t.a) WHERE id = 1                                  ; 0
          UPDATE t SET n = 0 WHERE id IN (SELECT id FROM leads)                                    ; 0
          INSERT INTO t VALUES (1, 'x', 1) ON CONFLICT (id) DO UPDATE SET n = t.n + excluded.n     ; 0
          MERGE INTO t USING (VALUES (1, 2)) s(id, n) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = s.n ; 0
          DELETE FROM t USING leads WHERE t.id = leads.id                                          ; 0
          UPDATE t SET n = id                                                                      ; 1
          INSERT INTO t SELECT id, email, 0 FROM leads                                             ; 1
          """)
  void onlyAStatementThatReadsAnotherColumnIsPlannedForLineage(String sql, int plans) {
    admin.run("CREATE TABLE t (id int PRIMARY KEY, a text, n int)");
    admin.run("INSERT INTO t VALUES (1, 'a', 0)");
    long before = lake.resources().planner().flowsAsked();

    admin.run(sql);

    assertThat(lake.resources().planner().flowsAsked() - before).isEqualTo(plans);
  }
}
