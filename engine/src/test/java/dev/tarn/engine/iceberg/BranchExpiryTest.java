package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.Notice;
import dev.tarn.engine.TestSession;
import dev.tarn.table.upkeep.NodeName;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What becomes of a branch with a time to live. */
class BranchExpiryTest extends UpkeepFixture {
  private static final String EXPIRIES =
      "SELECT branch, node, requested_by FROM sys.maintenance WHERE kind = 'expire_branch' ORDER BY run_id";

  private List<String> branches() {
    return sql.rows("SELECT name FROM sys.branches ORDER BY name");
  }

  @Test
  void upkeepDropsItAndWhatWasMadeFromItKeepsItsRows() {
    run(
        "CREATE TABLE t (n int) WITH (tail_rows = 0)",
        "CREATE BRANCH etl WITH (ttl = '7 days')",
        "USE BRANCH etl",
        "INSERT INTO t VALUES (1)",
        "CREATE BRANCH child",
        "CREATE TAG checked",
        "USE BRANCH main");
    pass(Duration.ofDays(6));
    runDue();
    assertThat(branches()).containsExactly("child", "etl", "main");

    pass(Duration.ofDays(1));
    runDue();
    assertThat(branches()).containsExactly("child", "main");
    assertThat(sql.rows(EXPIRIES)).containsExactly("etl|a|NULL");
    assertThat(
            sql.rows(
                "SELECT event, objects, outcome FROM sys.audit WHERE door = 'upkeep' AND detail LIKE '%time to live%'"))
        .containsExactly("write|{etl}|committed");

    pass(Duration.ofDays(30));
    run("VACUUM RETAIN '0 seconds'");
    assertThat(
            sql.rows(
                "SELECT n FROM t AT (VERSION => 'child') UNION ALL SELECT n FROM t AT (VERSION => 'checked')"))
        .containsExactly("1", "1");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void settingItAgainRenewsItAndResettingItEndsIt() {
    run("CREATE BRANCH renewed WITH (ttl = '2 days')", "CREATE BRANCH kept WITH (ttl = '2 days')");
    pass(Duration.ofDays(3));
    run("ALTER BRANCH renewed SET (ttl = '2 days')", "ALTER BRANCH kept RESET (ttl)");
    pass(Duration.ofDays(1));
    runDue();
    assertThat(branches()).containsExactly("kept", "main", "renewed");

    pass(Duration.ofDays(1));
    runDue();
    assertThat(branches()).containsExactly("kept", "main");
  }

  @Test
  void aNodeWaitsForAnothersLease() {
    run("CREATE BRANCH etl WITH (ttl = '1 hour')");
    pass(Duration.ofHours(1));
    lake.resources().catalog().leases().seize("branch expiry", "b", Duration.ofHours(1));
    runDue();
    assertThat(branches()).contains("etl");

    pass(Duration.ofHours(1));
    runDue();
    assertThat(branches()).containsExactly("main");
  }

  @Test
  void aVacuumOfTheLakeDropsItToo() {
    run("CREATE TABLE t (n int)", "CREATE BRANCH etl WITH (ttl = '1 hour')");
    pass(Duration.ofHours(1));
    run("VACUUM t", "VACUUM DRY RUN");
    assertThat(branches()).contains("etl");
    assertThat(sql.notices())
        .extracting(Notice::message)
        .contains("would drop branch \"etl\", whose time to live has passed");

    run("VACUUM");
    assertThat(branches()).containsExactly("main");
    assertThat(sql.notices())
        .extracting(Notice::message)
        .contains("dropped branch \"etl\", whose time to live has passed");
    assertThat(sql.rows(EXPIRIES)).containsExactly("etl|" + NodeName.OWN + "|admin");
  }

  @Test
  void itsUsersLearnThatItWentAndOthersDoNot() {
    run(
        "CREATE USER ana; CREATE TABLE t (n int); GRANT INSERT ON t TO ana",
        "CREATE BRANCH etl WITH (ttl = '1 hour'); CREATE BRANCH hush WITH (ttl = '1 hour')",
        "REVOKE ALL ON BRANCH hush FROM PUBLIC");
    pass(Duration.ofHours(1));
    try (TestSession ana = new TestSession(lake, "ana")) {
      ana.run("USE BRANCH etl");
      ana.run("BEGIN; INSERT INTO t VALUES (1)");
      runDue();

      assertThatThrownBy(() -> ana.run("COMMIT")).hasMessageContaining("dropped");
      ana.run("USE BRANCH main");
      assertThat(ana.rows(EXPIRIES)).containsExactly("etl|a|NULL");
    }
    assertThat(sql.rows(EXPIRIES)).hasSize(2);
  }
}
