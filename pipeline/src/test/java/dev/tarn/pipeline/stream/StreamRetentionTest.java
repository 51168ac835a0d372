package dev.tarn.pipeline.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.MovedClock;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams and clean-up, by a clock that the test moves. */
class StreamRetentionTest {
  private final MovedClock clock = new MovedClock(Instant.now().truncatedTo(ChronoUnit.SECONDS));
  private TestLake node;

  @BeforeEach
  void createStream(@TempDir Path folder) {
    node = new TestLake(LakeOptions.in(folder).withWiring(Wiring.DIRECT.withClock(clock)));
    node.run("CREATE TABLE t WITH (tail_rows = 0) AS SELECT 1 AS n; CREATE TABLE other (n int)");
    node.run("CREATE STREAM s ON TABLE t");
  }

  @AfterEach
  void closeLake() {
    try (TestLake closing = node) {
      assertThat(closing.lake().check().problems()).isEmpty();
    }
  }

  private void cleanUpAfter(int days) {
    clock.set(clock.instant().plus(Duration.ofDays(days)));
    node.run("INSERT INTO other VALUES (0)");
    node.run("VACUUM");
  }

  private List<String> changes() {
    return node.rows("SELECT n, _change FROM s ORDER BY _commit, n");
  }

  @Test
  void unreadChangesOutlastTheLakesRetentionUntilTheyAreConsumed() {
    node.run("UPDATE t SET n = 2");
    node.run("TRUNCATE t");
    cleanUpAfter(13);
    node.run("VACUUM RETAIN '0 seconds'");
    assertThat(changes()).containsExactly("1|delete", "2|insert", "2|delete");
    assertThat(
            node.value(
                "SELECT table_name, holder, files FROM sys.storage WHERE held_by = 'stream'"))
        .isEqualTo("t|s|2");

    node.run("INSERT INTO other SELECT n FROM s");
    node.run("VACUUM RETAIN '0 seconds'");
    assertThat(node.value("SELECT sum(files) FROM sys.storage WHERE table_name = 't'"))
        .isEqualTo("0");
  }

  @Test
  void aStreamWithNothingToReadNeverGoesStale() {
    cleanUpAfter(100);
    cleanUpAfter(100);
    node.run("UPDATE t SET n = 2");
    cleanUpAfter(10);
    assertThat(changes()).containsExactly("1|delete", "2|insert");
  }

  @Test
  void aStreamThatFellBehindSaysSoAndSkipsNothing() {
    node.run("INSERT INTO t VALUES (2)");
    node.run("INSERT INTO t VALUES (3)");
    cleanUpAfter(15);
    node.run("INSERT INTO t VALUES (4)");
    for (String sql :
        List.of(
            "SELECT * FROM s",
            "SELECT stream_has_data('s')",
            "INSERT INTO other SELECT n FROM s")) {
      assertThatThrownBy(() -> node.run(sql))
          .isInstanceOfSatisfying(
              TarnException.class,
              failure -> {
                assertThat(failure.getMessage()).startsWith("stream \"s\" is stale: clean-up");
                assertThat(failure.hint().orElseThrow()).contains("CREATE OR REPLACE STREAM");
              });
    }
    assertThat(node.value("SELECT state FROM sys.streams")).isEqualTo("stale");
    assertThat(node.rows("SELECT * FROM sys.storage WHERE held_by = 'stream'")).isEmpty();
  }

  @Test
  void aTablesLongerRetentionKeepsItReadable() {
    node.run("ALTER TABLE t SET (retention = '1 year')");
    node.run("INSERT INTO t VALUES (2)");
    cleanUpAfter(100);
    assertThat(node.value("SELECT state, has_data, kept_until FROM sys.streams"))
        .isEqualTo("ready|t|NULL");
    assertThat(node.run("INSERT INTO other SELECT n FROM s").tag()).isEqualTo("INSERT 0 1");
    assertThat(changes()).isEmpty();
  }

  @Test
  void itsOwnRetentionCanBeRaised() {
    node.run("INSERT INTO t VALUES (2)");
    node.run("ALTER STREAM s SET (retention = '60 days')");
    cleanUpAfter(59);
    assertThat(changes()).containsExactly("2|insert");
  }
}
