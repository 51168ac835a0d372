package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.store.PostgresStore;
import dev.tarn.catalog.store.Store;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class PostgresCatalogTest {
  @Started private static Postgres postgres;

  @BeforeAll
  static void start() throws Exception {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("ALTER ROLE ALL SET default_transaction_isolation = 'repeatable read'");
      statement.execute("ALTER SYSTEM SET autovacuum = off");
      statement.execute("SELECT pg_reload_conf()");
    }
  }

  /** Its collation and its isolation are not those that Tarn needs. */
  private static Store newStore() throws SQLException {
    String url = postgres.newDatabase("LOCALE_PROVIDER icu ICU_LOCALE 'en'");
    return new PostgresStore(url, Map.of(), CatalogFixture.PATIENCE);
  }

  @Nested
  class Contract extends CatalogContract {
    @Override
    Store emptyStore() throws SQLException {
      return newStore();
    }
  }

  @Nested
  class Upkeep extends UpkeepContract {
    @Override
    Store emptyStore() throws SQLException {
      return newStore();
    }
  }

  @Nested
  class OfRefs extends RefsContract {
    @Override
    Store emptyStore() throws SQLException {
      return newStore();
    }
  }

  @Nested
  class OfAncestry extends AncestryContract {
    @Override
    Store emptyStore() throws SQLException {
      return newStore();
    }
  }

  @Nested
  class Tailed extends TailContract {
    @Override
    Store emptyStore() throws SQLException {
      return newStore();
    }
  }

  @Nested
  class Concurrency extends ConcurrencyContract {
    @Override
    Store emptyStore() throws SQLException {
      return newStore();
    }
  }

  @Nested
  class Cost extends CostContract {
    @Override
    Store emptyStore() throws SQLException {
      return newStore();
    }

    /** Counts the pages that were touched. */
    @Override
    long workDone(List<Connection> connections) throws SQLException {
      for (Connection connection : connections) {
        try (Statement statement = connection.createStatement()) {
          statement.execute("SELECT pg_stat_force_next_flush()");
        }
      }
      return database
          .reader()
          .number(
              "SELECT sum(pg_stat_get_blocks_fetched(oid)) FROM pg_class WHERE relnamespace = 'public'::regnamespace");
    }

    @Test
    void aNewVersionTakesTwoRoundTripsAndALookupAtAKnownCommitOne() {
      Entry table = table("t");
      apply("main", create(table));
      CommitRequest request = request(branch("main"), change(table, table.withVersion("v2")));

      store.trips.set(0);
      assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Applied.class);
      assertThat(store.trips.getAndSet(0)).isEqualTo(2);
      head("main").find(ObjectId.PUBLIC, "u");
      assertThat(store.trips.getAndSet(0)).isEqualTo(2);
      head("main").find(ObjectId.PUBLIC, "u");
      assertThat(store.trips).hasValue(1);
    }
  }
}
