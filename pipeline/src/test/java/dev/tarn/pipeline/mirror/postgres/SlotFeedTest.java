package dev.tarn.pipeline.mirror.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.Snapshot;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.TestCertificate;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SlotFeedTest extends WithSource {
  private static final String PLAIN =
      "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)";

  @Test
  void everyTypeIsAsTheSourcePrintsItWhateverTheRoleHasSet() throws Exception {
    database.run(EveryType.create(), EveryType.insert(0));
    for (String setting :
        List.of(
            "bytea_output = escape",
            "IntervalStyle = sql_standard",
            "extra_float_digits = -3",
            "DateStyle = 'ISO, DMY'")) {
      database.asAdmin("ALTER ROLE tarn IN DATABASE " + database.name + " SET " + setting);
    }
    TimeZone zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
    try {
      mirror();
      database.run("SET IntervalStyle = postgres", EveryType.insert(100));
      replica.catchUp();
    } finally {
      TimeZone.setDefault(zone);
    }

    replica.assertEqualsSource("t");
    assertThat(replica.table("t").columns().stream().skip(1).map(column -> column.type().sqlName()))
        .containsExactlyElementsOf(EveryType.KINDS.stream().map(EveryType.Kind::lake).toList());
  }

  @Test
  void followsLargeValuesChangedKeysAndTablesWithoutKeys() throws Exception {
    mirror(
        "CREATE TABLE docs (a int, b text, n int, body text, twice int GENERATED ALWAYS AS (n * 2) STORED, PRIMARY KEY (b, a))",
        "ALTER TABLE docs ALTER body SET STORAGE EXTERNAL, ALTER b SET STORAGE EXTERNAL",
        "INSERT INTO docs VALUES (1, repeat('k', 2500), 0, repeat('x', 300000)), (2, 'k', 0, repeat('y', 9000))",
        "CREATE TABLE \"odd.\"\"bag\" (n int, body text); ALTER TABLE \"odd.\"\"bag\" REPLICA IDENTITY FULL, ALTER body SET STORAGE EXTERNAL",
        "CREATE TABLE emptied (id int NOT NULL, n int); CREATE UNIQUE INDEX i ON emptied (id) INCLUDE (n)",
        "ALTER TABLE emptied REPLICA IDENTITY USING INDEX i; INSERT INTO emptied VALUES (1)");
    database.run(
        "UPDATE docs SET n = 1",
        "UPDATE docs SET a = a + 10",
        "UPDATE docs SET body = '__debezium_unavailable_value' WHERE b = 'k'",
        "INSERT INTO \"odd.\"\"bag\" VALUES (1, repeat('z', 9000)), (1, repeat('z', 9000)), (NULL, NULL), (NULL, NULL)",
        "UPDATE \"odd.\"\"bag\" SET n = 2 WHERE ctid = '(0,1)'; DELETE FROM \"odd.\"\"bag\" WHERE ctid = '(0,3)'",
        "TRUNCATE emptied; INSERT INTO emptied VALUES (2), (3); DELETE FROM emptied WHERE id = 3",
        "BEGIN; DELETE FROM docs; ROLLBACK");
    replica.catchUp();

    for (String table : List.of("docs", "odd.\"bag", "emptied")) {
      replica.assertEqualsSource(table);
    }
    assertThat(replica.table("docs").key()).containsExactly("2", "1");
    assertThat(replica.table("docs").columns())
        .extracting(SourceColumn::name)
        .containsExactly("a", "b", "n", "body");
    assertThat(replica.table("emptied").key()).containsExactly("1");
  }

  @Test
  void aTransactionOpenAcrossASnapshotComesOnceAndWhole() throws Exception {
    mirror(PLAIN);
    try (Snapshot snapshot = replica.source.snapshot(List.of(replica.table("t")));
        Connection slow = database.connect();
        Statement statement = slow.createStatement()) {
      statement.execute("BEGIN; INSERT INTO t VALUES (2, 2)");
      database.run("INSERT INTO t VALUES (3, 3)");
      replica.catchUp();
      assertThat(replica.rows("t")).hasSize(2);
      replica.feed().confirm(replica.position);
      statement.execute("INSERT INTO t VALUES (4, 4); COMMIT");

      ByteArrayOutputStream out = new ByteArrayOutputStream();
      SourceTable table = snapshot.tables().get(0);
      snapshot.copy(table, table.columns().subList(0, 1), out);
      assertThat(out.toString(UTF_8)).isEqualTo("1\n");
    }
    replica.catchUp();
    replica.assertEqualsSource("t");
  }

  @Test
  void aTableRewrittenAfterTheSnapshotIsNotCopiedAsEmpty() throws Exception {
    mirror(PLAIN);
    try (Snapshot snapshot = replica.source.snapshot(List.of(replica.table("t")))) {
      database.run("ALTER TABLE t ALTER n TYPE int USING n + 1");
      SourceTable table = snapshot.tables().get(0);
      assertThatThrownBy(() -> snapshot.copy(table, table.columns(), new ByteArrayOutputStream()))
          .hasMessageContaining("was altered or truncated");
    }
  }

  @Test
  void theSlotPassesOtherTrafficButOnlyAsFarAsItIsTold() throws Exception {
    mirror(PLAIN);
    Position start = replica.position;
    replica.catchUp();
    database.run("CREATE TABLE noise AS SELECT generate_series(1, 20000) AS x");
    Position end = Lsns.position(database.value("SELECT pg_current_wal_insert_lsn()"));
    Patience.eventually(
        () -> {
          replica.poll();
          assertThat(replica.position.order()).isGreaterThan(end.order());
          assertThat(
                  database.value(
                      "SELECT write_lsn > '" + end.token() + "' FROM pg_stat_replication"))
              .isEqualTo("t");
        });
    assertThat(confirmed()).isEqualTo(start.token());
    assertThat(replica.source.retainedBytes(start).orElseThrow())
        .isGreaterThan(end.order() - start.order());

    replica.feed().confirm(replica.position);
    Patience.eventually(() -> assertThat(confirmed()).isEqualTo(replica.position.token()));
  }

  private String confirmed() throws SQLException {
    return database.value(
        "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE NOT temporary");
  }

  @Test
  void aLakeBehindItsSlotHalts() throws Exception {
    mirror(PLAIN);
    Position backedUp = replica.position;
    replica.catchUp();
    replica.feed().confirm(replica.position);
    Patience.eventually(() -> assertThat(confirmed()).isEqualTo(replica.position.token()));
    replica.close();
    replica.position = backedUp;

    assertHalts("the lake was restored from a backup");
  }

  @Test
  void aSlotThatIsGoneOrMadeAnewHalts() throws Exception {
    mirror(PLAIN);
    database.run("SELECT pg_drop_replication_slot('" + database.mirror.unique() + "')");
    assertHalts("no longer exists");

    database.run(
        "SELECT pg_create_logical_replication_slot('"
            + database.mirror.unique()
            + "', 'pgoutput')");
    assertHalts("it was made anew");
  }

  @Test
  void anInvalidatedSlotHalts() throws Exception {
    mirror(PLAIN);
    database.asAdmin("ALTER SYSTEM SET max_slot_wal_keep_size = 0");
    try {
      Patience.eventually(
          () -> {
            database.asAdmin(
                "SELECT pg_reload_conf(); UPDATE t SET n = 0; SELECT pg_switch_wal(); CHECKPOINT");
            assertThat(database.value("SELECT wal_status FROM pg_replication_slots"))
                .isEqualTo("lost");
          });
    } finally {
      database.asAdmin("ALTER SYSTEM RESET max_slot_wal_keep_size");
      database.asAdmin("SELECT pg_reload_conf()");
    }
    assertHalts("max_slot_wal_keep_size");
  }

  @Test
  void aDroppedPublicationHaltsThoughItIsMadeAgain() throws Exception {
    mirror(PLAIN);
    database.run("DROP PUBLICATION " + database.mirror.unique(), "UPDATE t SET n = 2");
    replica.source.track(List.of(replica.table("t")));

    assertHalts("was dropped");
  }

  private void assertHalts(String cause) {
    assertThatThrownBy(replica::catchUp)
        .isInstanceOfSatisfying(
            Halt.class,
            halt -> {
              assertThat(halt).hasMessageContaining(cause);
              assertThat(halt.reason().hint().orElseThrow()).contains("ALTER MIRROR m RESYNC");
            });
  }

  @Test
  void aSourceThatWentAwayGoesOnWhereTheLakeIs() throws Exception {
    mirror(PLAIN);
    database.run("INSERT INTO t VALUES (2, 2)");
    replica.catchUp();
    replica.feed().confirm(replica.position);
    database.run("INSERT INTO t VALUES (3, 3)");
    postgres.crash();
    try {
      assertThatThrownBy(
              () ->
                  Patience.eventually(
                      () -> {
                        replica.poll();
                        assertThat(replica.told).isNotEmpty();
                      }))
          .isInstanceOfSatisfying(
              TarnException.class,
              failure -> assertThat(failure.code()).isEqualTo(ErrorCode.CONNECTION_FAILURE))
          .hasMessageNotContaining(Postgres.PASSWORD);
    } finally {
      postgres.resume();
    }
    replica.catchUp();
    replica.assertEqualsSource("t");
  }

  @Test
  void removalLeavesNothingEvenWhileTheSlotIsRead() throws Exception {
    mirror(PLAIN);
    replica.catchUp();
    database.source().remove();

    assertThat(
            database.rows(
                "SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication"))
        .isEmpty();
  }

  @Test
  void theLogIsReadOverTlsWithTheCatalogsOwnCertificate(@TempDir Path folder) throws Exception {
    TestCertificate certificate = TestCertificate.ec(folder, "source");
    try (Postgres secured = Postgres.startLogical()) {
      secured.requireTls(certificate);
      try (SourceDatabase there =
              new SourceDatabase(
                  secured,
                  lake,
                  "sslmode = 'verify-full', ssl_ca = "
                      + Quoting.literal(Files.readString(certificate.file())));
          Replica mirrored = mirrorOf(there)) {
        there.run("INSERT INTO t VALUES (2, 2)");
        mirrored.catchUp();
        mirrored.assertEqualsSource("t");
      }
    }
  }

  private static Replica mirrorOf(SourceDatabase there) throws Exception {
    there.run(PLAIN);
    return new Replica(there);
  }

  @Test
  void waitingForAnOpenTransactionCanBeCancelled() throws Exception {
    database.run(PLAIN);
    Cancellation cancellation = new Cancellation();
    try (Connection slow = database.connect();
        Statement statement = slow.createStatement()) {
      statement.execute("BEGIN; INSERT INTO t VALUES (2, 2)");
      CompletableFuture<Position> starting =
          CompletableFuture.supplyAsync(database.source(cancellation)::start);
      Patience.eventually(
          () -> assertThat(database.rows("SELECT slot_name FROM pg_replication_slots")).hasSize(1));

      cancellation.cancel(ErrorCode.CANCELED, "suspended");

      assertThatThrownBy(starting::join).hasRootCauseMessage("suspended");
      Patience.eventually(
          () -> assertThat(database.rows("SELECT slot_name FROM pg_replication_slots")).isEmpty());
    }
  }
}
