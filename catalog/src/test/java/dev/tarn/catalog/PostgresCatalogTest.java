package dev.tarn.catalog;

import dev.tarn.catalog.store.PostgresStore;
import dev.tarn.catalog.store.Store;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Holds the catalog to SQL that PostgreSQL runs too. */
class PostgresCatalogTest extends CatalogContract {
  private static Postgres postgres;

  @BeforeAll
  static void start() throws Exception {
    postgres = Postgres.start();
  }

  @AfterAll
  static void stop() throws IOException {
    if (postgres != null) {
      postgres.close();
    }
  }

  @Override
  Store emptyStore() throws SQLException {
    String url = postgres.newDatabase("LOCALE_PROVIDER icu ICU_LOCALE 'en'");
    return new PostgresStore(url, Map.of(), Duration.ofSeconds(30));
  }
}
