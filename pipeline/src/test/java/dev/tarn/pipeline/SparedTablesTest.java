package dev.tarn.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Notice;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The user is told of each kept table that a change of main leaves out. */
class SparedTablesTest {
  @Test
  void eachKindOfMergeWarns(@TempDir Path folder) {
    try (TestLake node = new TestLake(LakeOptions.in(folder))) {
      node.run("CREATE TABLE t (n int)");
      node.run("CREATE DYNAMIC TABLE d TARGET_LAG '1 hour' AS SELECT n FROM t");
      String start = node.value("SELECT current_commit()");
      node.run("INSERT INTO t VALUES (1)");
      node.run("REFRESH DYNAMIC TABLE d");
      String refresh = node.value("SELECT current_commit()");
      node.run("CREATE BRANCH side");
      node.run("s1", "USE BRANCH side; ALTER TABLE d RENAME TO e");
      String renaming = node.run("s1", "SELECT current_commit()").rows().get(0);

      for (String sql :
          List.of(
              "CHERRY PICK " + renaming,
              "MERGE BRANCH side INTO main",
              "REVERT " + refresh,
              "RESTORE BRANCH main TO VERSION " + start)) {
        node.notices().clear();
        node.run(sql);
        assertThat(node.notices())
            .as(sql)
            .filteredOn(notice -> notice.severity() == Notice.Severity.WARNING)
            .extracting(Notice::message)
            .containsExactly("table \"d\" is a dynamic table, and is left as it is");
        assertThat(node.rows("SELECT n FROM d")).as(sql).containsExactly("1");
      }
    }
  }
}
