package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import dev.tarn.cli.Tarn.Running;
import dev.tarn.testing.Guide;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each command of the operations guide, as it stands there. */
class OperationsGuideTest {
  private static final String PASSWORD = "open sesame";
  private static final String STATE =
"""
SELECT (SELECT count(*) || ' ' || sum(id) FROM orders) AS main, (SELECT count(*) FROM orders AT (VERSION => 'side')) AS side,
(SELECT string_agg(policyname, ',') FROM pg_policies) AS policies, (SELECT string_agg(rolname, ',' ORDER BY rolname) FROM pg_roles) AS roles
""";

  @TempDir Path folder;
  private Guide guide;
  private Tarn tarn;

  private Outcome play(String beginning) {
    return tarn.shell("tarn() { \"$TARN\" \"$@\"; }; " + guide.next(beginning));
  }

  @Test
  void everyProcedureWorks() throws Exception {
    guide = Guide.ofCommands("operations.md");
    tarn = Tarn.in(folder).with("TARN_ADMIN_PASSWORD", PASSWORD);
    tarn.run(
            "sql",
            "-c",
            "CREATE TABLE orders AS SELECT n AS id FROM range(5000) r(n); CREATE TABLE log (n int); CREATE USER ana; CREATE POLICY few ON orders USING (id < 3); CREATE SECRET s AS 'x'",
            "-c",
            "CREATE BRANCH side",
            "-c",
            "INSERT INTO orders SELECT n FROM range(5000, 8000) r(n)",
            "-c",
            "INSERT INTO orders VALUES (-1)")
        .ok();
    String asOfBackup = tarn.csv(STATE);

    loseTheDatabaseUnderLoad();
    assertThat(tarn.run("sql", "-c", "SELECT 1").err()).contains("tarn restore");
    assertThat(play("tarn restore").ok())
        .contains("Restored the lake up to commit", "public.orders: can be adopted", "suspended");
    assertThat(play("tarn check").ok()).contains("no problems");
    assertThat(tarn.csv(STATE)).isEqualTo(asOfBackup);
    assertThat(play("tarn sql -c \"ADOPT TABLES DRY").err())
        .contains("WARNING: pipelines are suspended");
    play("tarn sql -c \"ADOPT").ok();
    assertThat(tarn.csv("SELECT count(*) FROM orders")).isEqualTo("count\n4001\n");

    assertThat(play("tarn restore before").ok()).contains("is now");
    assertThat(tarn.csv(STATE)).isEqualTo(asOfBackup);
    play("tarn sql -c \"ALTER SYSTEM RESUME").ok();

    copyTheLake();
    Files.delete(folder.resolve("lake/master.key"));
    play("tarn restore --replace --forget-key").ok();
    assertThat(tarn.csv(STATE)).isEqualTo(asOfBackup);
    tarn.csv("ALTER SYSTEM RESUME");
    assertThat(play("tarn --version").ok()).startsWith("tarn ");
    play("tarn backup upgrade").ok();

    try (Postgres postgres = Postgres.start()) {
      String database = postgres.newDatabase();
      tarn = tarn.with("DATABASE", database);
      play("tarn backup").ok();
      play("tarn restore --metadata").ok();
      play("tarn sql --metadata").ok();
      assertThat(tarn.with("TARN_METADATA", database).csv(STATE)).isEqualTo(asOfBackup);
      assertThat(tarn.run("check").err()).contains("has taken over");
    }
    tarn = tarn.with("TARN_LAKE", "rehearsal");
    Files.delete(folder.resolve("rehearsal/metadata.db"));
    assertThat(play("tarn restore --without-backup").ok())
        .contains("public.orders: rebuilt", "Lost are");
    assertThat(tarn.csv("SELECT count(*) FROM orders")).isEqualTo("count\n8001\n");
    loseFiles();
    assertThat(guide.unplayed()).isEmpty();
  }

  private void loseTheDatabaseUnderLoad() throws Exception {
    try (Running server =
        tarn.start("serve", "--pg-port", "0", "--http-port", "0", "--flight-port", "0")) {
      String url = "jdbc:postgresql://" + server.await("postgresql://admin@(\\S+) ");
      AtomicLong written = new AtomicLong();
      CompletableFuture<Void> load = CompletableFuture.runAsync(() -> write(url, written));
      assertThat(play("tarn backup").ok())
          .contains("warehouse/backups/", "does not hold the master key");
      assertThat(play("tarn backup before").ok()).contains("keeps the files");
      play("tarn sql -c \"ALTER SYSTEM SET").ok();
      assertThat(play("tarn sql -c \"SELECT backup_id").ok()).contains("before-upgrade");
      try (Connection connection = DriverManager.getConnection(url, "admin", PASSWORD);
          Statement sql = connection.createStatement()) {
        for (String statement :
            List.of(
                "DELETE FROM orders WHERE id >= 4000",
                "DROP BRANCH side",
                "DROP POLICY few ON orders",
                "DROP USER ana",
                "OPTIMIZE orders",
                "OPTIMIZE log",
                "VACUUM RETAIN '0 seconds'")) {
          sql.execute(statement);
        }
      }
      assertThat(load).isNotDone();
      assertThat(written).hasPositiveValue();
      Files.delete(folder.resolve("lake/metadata.db"));
      assertThat(tarn.run("restore").err()).contains("another process has the lake");
    }
  }

  private static void write(String url, AtomicLong written) {
    try (Connection connection = DriverManager.getConnection(url, "admin", PASSWORD);
        Statement sql = connection.createStatement()) {
      while (true) {
        sql.execute("INSERT INTO log SELECT " + written.incrementAndGet() + " FROM pg_sleep(0.02)");
      }
    } catch (SQLException killed) {
      throw new IllegalStateException(killed);
    }
  }

  private void copyTheLake() {
    play("cp").ok();
    Outcome check = play("tarn check --lake");
    assertThat(check.ok() + check.err()).contains("no problems", "OPTIMIZE");
    play("tarn sql --lake").ok();
  }

  private void loseFiles() throws IOException {
    tarn.run(
            "sql",
            "-c",
            "ALTER SYSTEM RESUME",
            "-c",
            "INSERT INTO orders SELECT n FROM range(10000, 12000) r(n)")
        .ok();
    Path lost =
        Path.of(
            tarn.csv(
                    "SELECT path FROM sys.files WHERE table_name = 'orders' AND record_count = 2000")
                .lines()
                .toList()
                .get(1)
                .replace("file:", ""));
    Files.delete(lost);
    try (Stream<Path> files = Files.list(lost.getParent().resolveSibling("metadata"))) {
      files
          .filter(file -> file.toString().endsWith(".json"))
          .forEach(file -> assertThat(file.toFile().delete()).isTrue());
    }
    Outcome repair = play("tarn check --repair");
    assertThat(repair.status()).isEqualTo(1);
    assertThat(repair.out() + repair.err())
        .contains(
            "anew",
            "1 problem",
            "DETAIL: It is needed by table \"orders\" on main from commit",
            "REPAIR TABLE orders");
    tarn = tarn.with("LOST", lost.toString());
    play("tarn sql -c \"REPAIR").ok();
    assertThat(tarn.run("check").ok()).contains("no problems");
  }
}
