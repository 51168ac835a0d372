package dev.tarn.pipeline.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.Postgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** A PostgreSQL database, and a lake that has it as the catalog {@code app}. */
final class MirroredDatabase implements AutoCloseable {
  final TestLake lake;
  private final Connection connection;

  MirroredDatabase(Postgres postgres, LakeOptions options) throws SQLException {
    String url = postgres.newDatabase();
    connection = DriverManager.getConnection(postgres.jdbcUrlOf(url) + "&preferQueryMode=simple");
    run("ALTER ROLE tarn SUPERUSER");
    lake = new TestLake(options).start();
    lake.run(
        "CREATE CATALOG app USING postgres WITH (url = 'postgresql://%s', user = 'tarn', password = '%s')"
            .formatted(url.substring(url.lastIndexOf('@') + 1), Postgres.PASSWORD));
  }

  /** The statements are one transaction. */
  void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** In the form of {@link TestLake#rows}. */
  List<String> rows(String query) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(Objects.toString(result.getString(i), "NULL"));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }

  @Override
  public void close() throws SQLException {
    try (connection;
        lake) {
      lake.run("DROP MIRROR IF EXISTS m");
      lake.stop();
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }
}
