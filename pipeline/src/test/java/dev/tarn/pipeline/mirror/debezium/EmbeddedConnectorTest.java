package dev.tarn.pipeline.mirror.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

class EmbeddedConnectorTest {
  @Test
  void continuesFromTheGivenOffsetAndTellsOfASourceThatIsGone() throws Exception {
    try (Postgres postgres = Postgres.startLogical()) {
      try (Connection connection = postgres.connect();
          Statement sql = connection.createStatement()) {
        sql.execute(
            "CREATE TABLE t (id int PRIMARY KEY); CREATE PUBLICATION dbz_publication FOR TABLE t");
        sql.execute("SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')");
        sql.execute("INSERT INTO t VALUES (1)");
        sql.execute("INSERT INTO t VALUES (2)");
      }
      Map<String, String> settings =
          Map.of(
              "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
              "database.hostname", "127.0.0.1",
              "database.port", String.valueOf(postgres.port()),
              "database.user", "postgres",
              "database.dbname", "postgres",
              "plugin.name", "pgoutput",
              "snapshot.mode", "no_data");
      SourceRecord first;
      try (EmbeddedConnector connector = EmbeddedConnector.start("test", settings, Map.of())) {
        first = next(connector);
      }
      try (EmbeddedConnector connector =
          EmbeddedConnector.start("test", settings, first.sourceOffset())) {
        assertThat(((Struct) first.key()).get("id")).isEqualTo(1);
        assertThat(((Struct) next(connector).key()).get("id")).isEqualTo(2);

        postgres.crash();
        assertThatThrownBy(() -> next(connector))
            .hasMessageStartingWith("could not read the source's changes");
      }
    }
  }

  private static SourceRecord next(EmbeddedConnector connector) throws Exception {
    List<SourceRecord> records = new ArrayList<>();
    Patience.eventually(
        () -> {
          records.addAll(connector.poll(Duration.ofMillis(100)));
          assertThat(records).isNotEmpty();
        });
    return records.get(0);
  }
}
