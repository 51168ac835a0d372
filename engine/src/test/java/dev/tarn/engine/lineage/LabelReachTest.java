package dev.tarn.engine.lineage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where labels go, who may send them there, and what the user is told. */
class LabelReachTest {
  @TempDir Path folder;
  private Lake lake;
  private TestSession admin;
  private TestSession ana;

  @BeforeEach
  void open() {
    lake = Lake.open(LakeOptions.in(folder));
    admin = new TestSession(lake);
    admin.run("CREATE USER ana; GRANT CREATE ON SCHEMA public TO ana");
    ana = new TestSession(lake, "ana");
    ana.run("CREATE TABLE s1 AS SELECT 1 AS id, '078' AS ssn");
  }

  @AfterEach
  void close() {
    ana.close();
    admin.close();
    lake.close();
  }

  private static List<String> told(TestSession user, String sql) {
    user.notices().clear();
    user.run(sql);
    return user.notices().stream()
        .map(notice -> notice.severity() + " " + notice.message())
        .toList();
  }

  private static String gain(String table, String column) {
    return "NOTICE column \"%s\" of table \"%s\" gains the label \"pii\"".formatted(column, table);
  }

  private static void assertRefused(TestSession user, String sql, String words) {
    TarnException refusal = assertThrows(TarnException.class, () -> user.run(sql), sql);
    assertThat(refusal).hasMessageContaining(words);
    assertThat(refusal.code().sqlState()).isEqualTo("42501");
  }

  @Test
  void aBranchsWriterLabelsATableOfMainOnlyWithWriteOnMain() {
    admin.run(
        "CREATE TABLE prod AS SELECT 'Oslo' AS city; GRANT SELECT, INSERT, UPDATE ON prod TO ana");
    ana.run("CREATE TABLE own (city text); SECURITY LABEL ON COLUMN s1.ssn IS 'pii'");
    admin.run("CREATE POLICY nobody ON LABEL 'pii' USING (false)");
    admin.run("REVOKE WRITE ON BRANCH main FROM PUBLIC");
    admin.run("CREATE BRANCH scratch");
    admin.run("GRANT USAGE, WRITE ON BRANCH scratch TO ana");
    admin.run("USE BRANCH scratch");
    admin.run("CREATE TABLE trial (city text); GRANT INSERT ON trial TO ana");
    ana.run("USE BRANCH scratch");

    for (String write :
        List.of(
            "INSERT INTO prod SELECT ssn FROM s1 WHERE false",
            "UPDATE prod SET city = ssn FROM s1",
            "MERGE INTO prod USING s1 ON false WHEN NOT MATCHED THEN INSERT VALUES (ssn)")) {
      assertRefused(ana, write, "gains the label \"pii\", since labels hold on main too");
    }
    assertThat(ana.rows("SELECT city FROM prod")).containsExactly("Oslo");
    assertThat(told(ana, "INSERT INTO prod SELECT id::text FROM s1")).isEmpty();
    assertThat(told(ana, "INSERT INTO own SELECT ssn FROM s1"))
        .containsExactly(gain("own", "city"));
    assertThat(told(ana, "INSERT INTO trial SELECT ssn FROM s1"))
        .containsExactly(gain("trial", "city"));

    admin.run("GRANT WRITE ON BRANCH main TO ana; ALTER BRANCH main SET (protected = true)");
    assertRefused(ana, "INSERT INTO prod SELECT ssn FROM s1", "since labels hold on main too");
    admin.run("ALTER BRANCH main RESET (protected)");
    assertThat(told(ana, "INSERT INTO prod SELECT ssn FROM s1"))
        .containsExactly(gain("prod", "city"));
    admin.run("REVOKE WRITE ON BRANCH main FROM ana");
    assertThat(told(ana, "INSERT INTO prod SELECT ssn FROM s1 WHERE false")).isEmpty();
  }

  @Test
  void aLabelReachesWhatWasDerivedBeforeAndStaysThere() {
    admin.run("CREATE MASK hide ON LABEL 'pii' USING (NULL); GRANT SELECT ON SCHEMA public TO ana");
    admin.run("CREATE TABLE s2 AS FROM s1; CREATE TABLE gone AS FROM s2; CREATE VIEW v AS FROM s2");
    admin.run(
        "CREATE TABLE s3 AS SELECT id, upper(ssn) AS code FROM gone; CREATE TABLE anew AS FROM s1");
    admin.run("DROP TABLE gone; CREATE OR REPLACE TABLE anew AS SELECT 2 AS id, 'x' AS ssn");
    admin.run("INSERT INTO s1 FROM s3 LIMIT 1; CREATE TEMP TABLE held AS FROM s2");
    admin.run("CREATE BRANCH side");
    admin.run("USE BRANCH side");
    admin.run("CREATE TABLE aside AS FROM s1");
    admin.run("USE BRANCH main");

    assertThat(
            told(
                admin,
                "BEGIN; CREATE TABLE s4 AS FROM s3; SECURITY LABEL ON COLUMN s1.ssn IS 'pii'; COMMIT"))
        .containsExactlyInAnyOrder(
            gain("public.s2", "ssn"),
            gain("public.s3", "code"),
            gain("public.s4", "code"),
            gain("public.aside", "ssn"));
    admin.run("CREATE TABLE s5 AS FROM held");
    assertThat(told(admin, "SECURITY LABEL ON COLUMN s1.ssn IS NULL")).isEmpty();

    for (String table : List.of("s2", "s3", "s4", "s5")) {
      assertThat(ana.rows("FROM " + table)).as(table).containsExactly("1|NULL");
    }
    assertThat(ana.rows("FROM anew")).containsExactly("2|x");
  }

  @Test
  void othersTablesAreOnlyListedAndOnlyIfTheUserMayKnowThem() {
    admin.run(
        "CREATE TABLE hidden AS FROM s1; CREATE TABLE known AS FROM hidden; GRANT SELECT ON known TO ana");
    ana.run("CREATE TABLE mine AS FROM known");
    admin.run("CREATE MASK hide ON LABEL 'pii' USING (NULL)");
    String label = "SECURITY LABEL ON COLUMN s1.ssn IS 'pii'";

    assertThat(told(ana, label))
        .containsExactly(
            gain("public.mine", "ssn"),
            "WARNING the label \"pii\" did not follow into derived columns in tables that you do not own: public.known.ssn");
    assertThat(ana.rows("FROM known")).containsExactly("1|078");

    String columns = IntStream.range(0, 22).mapToObj(i -> "ssn AS c" + i).collect(joining(", "));
    admin.run(
        "CREATE TABLE wide AS SELECT " + columns + " FROM hidden; GRANT SELECT ON wide TO ana");
    assertThat(told(ana, label)).singleElement().asString().endsWith(" and 3 more");
  }

  @Test
  void aLabelSparesTheTableThatItsOwnPolicyReads() {
    admin.run("CREATE TABLE allowed AS SELECT ssn FROM s1; GRANT SELECT ON allowed TO ana");
    admin.run("CREATE POLICY listed ON LABEL 'pii' USING (value IN (SELECT ssn FROM allowed))");
    String warning =
        "WARNING column \"ssn\" of table \"allowed\" does not gain the label \"pii\", whose own rules read that table";

    assertThat(told(admin, "SECURITY LABEL ON COLUMN s1.ssn IS 'pii'"))
        .singleElement()
        .asString()
        .isEqualTo(warning);
    assertThat(told(admin, "INSERT INTO allowed SELECT ssn FROM s1")).containsExactly(warning);
    assertThat(ana.rows("FROM s1")).containsExactly("1|078");
  }

  @Test
  void labelledValuesAreNotStoredAsColumnNames() {
    admin.run("SECURITY LABEL ON COLUMN s1.ssn IS 'pii'; CREATE TABLE notes (note text)");
    String pivot = "(PIVOT s1 ON ssn USING count(*) GROUP BY id)";
    admin.run("CREATE TEMP TABLE held AS FROM " + pivot + "; CREATE TEMP TABLE copy AS FROM s1");
    admin.run("CREATE TEMP TABLE again AS FROM held; CREATE TEMP TABLE shape (LIKE held)");

    for (String store :
        List.of(
            "CREATE TABLE pv AS SELECT * FROM " + pivot,
            "CREATE TABLE pv AS SELECT * FROM " + pivot + " WITH NO DATA",
            "CREATE TABLE pv AS FROM (PIVOT copy ON upper(ssn) USING count(*) GROUP BY id)",
            "INSERT INTO notes SELECT to_json(p)::text FROM " + pivot + " p",
            "CREATE TABLE pv AS FROM again",
            "CREATE TABLE pv (LIKE shape)")) {
      assertRefused(admin, store, "PIVOT took from values with the label \"pii\"");
    }
    assertThat(admin.rows("FROM " + pivot)).containsExactly("1|1");
    admin.run(
        "CREATE TABLE listed AS FROM (PIVOT s1 ON ssn IN ('078') USING count(*) GROUP BY id)");
    admin.run("CREATE TABLE by_id AS FROM (PIVOT s1 ON id USING count(*) GROUP BY ssn)");
    assertThat(admin.rows("FROM listed, by_id")).containsExactly("1|1|078|1");
  }
}
