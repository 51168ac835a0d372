package dev.tarn.catalog;

import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.postgresql.ds.PGSimpleDataSource;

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
  DataSource emptyDatabase() throws SQLException {
    try (Connection connection = postgres.connect();
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    }
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(postgres.jdbcUrl());
    return source;
  }

  @Override
  boolean isSqlite() {
    return false;
  }
}
