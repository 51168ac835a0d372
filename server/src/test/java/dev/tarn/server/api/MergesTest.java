package dev.tarn.server.api;

import static dev.tarn.server.api.ApiClient.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Merges, their guards and their conflicts. Each test has a table and a branch of one name. */
class MergesTest extends ApiFixture {
  private static void fork(String name) throws SQLException {
    sql(
        "CREATE TABLE " + name + " (id int PRIMARY KEY, n int)",
        "INSERT INTO " + name + " VALUES (1, 0), (2, 0), (3, 0)",
        "CREATE BRANCH " + name);
  }

  private static void on(String branch, String statement) throws SQLException {
    sql("USE BRANCH " + branch, statement);
  }

  private static List<String> rows(String table) throws SQLException {
    return sql("SELECT id || '=' || n FROM " + table + " ORDER BY id");
  }

  private ApiClient.Answer merge(String source, Object... more) {
    return admin.post(
        "merges",
        Stream.concat(Stream.of("source", source, "target", "main"), Stream.of(more)).toArray());
  }

  private static String outcome(ApiClient.Answer answer) {
    return answer.is(200).get("outcome").asText();
  }

  @Test
  void theCheckedCommitIsPublishedAndThenOnlyWhatIsNew() throws SQLException {
    fork("wap");
    on("wap", "UPDATE wap SET n = 1 WHERE id = 1");
    long checked = admin.commitOf("wap");
    on("wap", "DELETE FROM wap WHERE id = 2");
    sql("UPDATE wap SET n = 3 WHERE id = 3");
    long before = admin.commitOf("main");

    assertThat(outcome(merge("wap", "at", checked, "dry_run", true))).isEqualTo("would_merge");
    assertThat(admin.commitOf("main")).isEqualTo(before);
    JsonNode merged =
        merge("wap", "at", checked, "message", "It's checked", "dry_run", false).is(200);
    assertThat(
            sql(
                "SELECT parent_id || message FROM sys.commits WHERE commit_id = "
                    + merged.get("commit_id")))
        .containsExactly(before + "It's checked");
    assertThat(rows("wap")).containsExactly("1=1", "2=0", "3=3");

    assertThat(outcome(merge("wap"))).isEqualTo("merged");
    assertThat(rows("wap")).containsExactly("1=1", "3=3");
    long after = admin.commitOf("main");
    for (boolean dry : List.of(true, false)) {
      ApiClient.Answer again = merge("wap", "dry_run", dry);
      assertThat(outcome(again)).isEqualTo("nothing_to_merge");
      assertThat(again.json().has("commit_id")).isFalse();
    }
    assertThat(admin.commitOf("main")).isEqualTo(after);
  }

  @ParameterizedTest
  @CsvSource({"keep_source,1", "keep_target,2"})
  void conflictsComeAsDataAndCanBeSettled(String choice, int kept) throws SQLException {
    fork(choice);
    on(choice, "UPDATE " + choice + " SET n = 1; INSERT INTO " + choice + " VALUES (4, 1)");
    sql("UPDATE " + choice + " SET n = 2 WHERE id < 3", "INSERT INTO " + choice + " VALUES (4, 2)");
    long before = admin.commitOf("main");

    for (boolean dry : List.of(true, false)) {
      JsonNode conflicts =
          merge(choice, "dry_run", dry).fails(409, "40001", "conflict").get("conflicts");
      assertThat(lines(conflicts, "object", "kind", "count", "sample_keys"))
          .containsExactly(
              "public." + choice + "|row|2|(id)=(1), (2)", "public." + choice + "|key|1|(id)=(4)");
    }
    assertThat(admin.commitOf("main")).isEqualTo(before);

    assertThat(outcome(merge(choice, "on_conflict", choice))).isEqualTo("merged");
    assertThat(rows(choice)).containsExactly("1=" + kept, "2=" + kept, "3=1", "4=" + kept);
  }

  @Test
  void aBrokenConstraintIsAConflictToo() throws SQLException {
    fork("nulls");
    on("nulls", "INSERT INTO nulls VALUES (4, NULL)");
    sql("ALTER TABLE nulls ALTER n SET NOT NULL");

    JsonNode refusal = merge("nulls").is(409);
    assertThat(refusal.get("code").asText()).isEqualTo("23502");
    assertThat(lines(refusal.get("conflicts"), "kind")).containsExactly("not null");
    assertThat(merge("nulls", "dry_run", true).is(409).get("conflicts"))
        .isEqualTo(refusal.get("conflicts"));
  }

  @Test
  void aMergeIsRefusedIfEitherBranchHasMoved() throws SQLException {
    fork("moving");
    long oldTarget = admin.commitOf("main");
    on("moving", "UPDATE moving SET n = 1 WHERE id = 1");
    long oldSource = admin.commitOf("moving");
    on("moving", "UPDATE moving SET n = 2 WHERE id = 2");
    sql("CREATE TABLE unrelated (id int)");
    long source = admin.commitOf("moving");
    long target = admin.commitOf("main");
    sql("FLUSH moving", "USE BRANCH moving", "FLUSH moving");

    for (boolean dry : List.of(true, false)) {
      assertThat(
              merge("moving", "expected_target_commit", oldTarget, "dry_run", dry)
                  .fails(409, "40001", "main")
                  .has("conflicts"))
          .isFalse();
      merge("moving", "expected_source_commit", oldSource, "dry_run", dry)
          .fails(409, "40001", "moving");
      merge("moving", "at", oldSource, "expected_source_commit", oldSource, "dry_run", dry)
          .fails(409, "40001", "moving");
    }
    assertThat(rows("moving")).containsExactly("1=0", "2=0", "3=0");

    merge("moving", "expected_source_commit", source, "expected_target_commit", target).is(200);
    assertThat(rows("moving")).containsExactly("1=1", "2=2", "3=0");
    merge("moving", "expected_target_commit", target).fails(409, "40001", "main");
  }

  @Test
  void ofMergesThatExpectOneCommitOneWins() throws Exception {
    List<String> branches = branches("rival");
    long target = admin.commitOf("main");

    List<ApiClient.Answer> answers =
        atOnce(branches, branch -> merge(branch, "expected_target_commit", target));

    assertThat(answers.stream().map(answer -> answer.response().statusCode()))
        .containsOnly(200, 409)
        .containsOnlyOnce(200);
    assertThat(rows("rival")).hasSize(1);
  }

  @Test
  void eachOfManyMergesLearnsItsOwnCommit() throws Exception {
    List<String> branches = branches("crowd");

    List<ApiClient.Answer> answers = atOnce(branches, branch -> merge(branch, "message", branch));

    for (int i = 0; i < branches.size(); i++) {
      assertThat(
              sql(
                  "SELECT message FROM sys.commits WHERE commit_id = "
                      + answers.get(i).is(200).get("commit_id")))
          .containsExactly(branches.get(i));
    }
    assertThat(rows("crowd")).hasSameSizeAs(branches);
  }

  @Test
  void aRequestThatIsSentSeveralTimesMergesOnce() throws Exception {
    String branch = branches("resent").get(0);

    List<ApiClient.Answer> answers = atOnce(Collections.nCopies(4, branch), this::merge);

    assertThat(answers.stream().map(MergesTest::outcome))
        .containsOnly("merged", "nothing_to_merge")
        .containsOnlyOnce("merged");
    assertThat(rows("resent")).containsExactly("0=0");
  }

  /** Each has added a row of its own to a new table. */
  private static List<String> branches(String table) throws SQLException {
    sql("CREATE TABLE " + table + " (id int, n int)");
    List<String> branches = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      sql("CREATE BRANCH " + table + i);
      on(table + i, "INSERT INTO " + table + " VALUES (" + i + ", 0)");
      branches.add(table + i);
    }
    return branches;
  }

  private static List<ApiClient.Answer> atOnce(
      List<String> branches, Function<String, ApiClient.Answer> request) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(branches.size());
    try {
      List<Future<ApiClient.Answer>> futures =
          branches.stream().map(branch -> threads.submit(() -> request.apply(branch))).toList();
      List<ApiClient.Answer> answers = new ArrayList<>();
      for (Future<ApiClient.Answer> future : futures) {
        answers.add(future.get());
      }
      return answers;
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void whatCannotBeMergedSaysWhy() throws SQLException {
    fork("odd");
    on("odd", "DELETE FROM odd");
    sql("CREATE TAG frozen");

    assertThat(merge("nowhere").is(404).get("message").asText()).contains("nowhere");
    assertThat(
            admin
                .post("merges", "source", "odd", "target", "nowhere")
                .is(404)
                .get("message")
                .asText())
        .contains("nowhere");
    admin.post("merges", "source", "odd", "target", "frozen").fails(403, "25006", "frozen");
    merge("odd", "at", 987654).fails(404, "22023", "987654");
  }
}
