package dev.tarn.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays every file of {@code scripts/} on a node that runs pipelines. {@code src>} is the owner of
 * an empty PostgreSQL database at {@code $SOURCE}: the superuser admin, with the password
 * secret-admin. {@code :crash} is an orderly restart. {@code -Dscript=part} picks scripts.
 */
class ScriptTest {

  private static Postgres postgres;

  static Stream<Script> scripts() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/scripts"))) {
      return files
          .sorted()
          .map(Script::read)
          .filter(script -> script.toString().contains(System.getProperty("script", "")))
          .toList()
          .stream();
    }
  }

  @AfterAll
  static void stopPostgres() throws IOException {
    if (postgres != null) {
      postgres.close();
    }
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void tarnGivesTheAnswers(Script script, @TempDir Path folder) throws Exception {
    try (Node node = new Node(folder)) {
      assertThat(script.play(node)).isEmpty();
      node.lake.stop();
      assertThat(node.lake.lake().check().problems()).isEmpty();
    }
  }

  private static final class Node implements Script.Subject, AutoCloseable {

    private final Path files;
    private final TestLake lake;
    private String url;
    private Connection source;

    Node(Path folder) throws IOException {
      files = Files.createDirectory(folder.toRealPath().resolve("files"));
      lake = TestLake.running(folder.resolve("it's a lake"));
    }

    @Override
    public Optional<String> variable(String name) throws Exception {
      if (name.equals("SOURCE")) {
        source();
        return Optional.of("postgresql://" + url.substring(url.indexOf('@') + 1));
      }
      if (name.equals("UNUSED_PORT")) {
        return Optional.of(Integer.toString(Postgres.freePort()));
      }
      return Optional.of(files.toString()).filter(unused -> name.equals("FILES"));
    }

    private Connection source() throws Exception {
      if (postgres == null) {
        postgres = Postgres.startLogical();
        try (Connection connection = postgres.connect();
            Statement statement = connection.createStatement()) {
          statement.execute("CREATE USER admin SUPERUSER PASSWORD 'secret-admin'");
        }
      }
      if (source == null) {
        url = postgres.newDatabase();
        source = DriverManager.getConnection(postgres.jdbcUrlOf(url) + "&preferQueryMode=simple");
      }
      return source;
    }

    @Override
    public Script.Outcome run(String connection, String sql) throws Exception {
      if (connection.equals("src")) {
        return onSource(sql);
      }
      try {
        TestLake.Answer answer = lake.run(connection, sql);
        return new Script.Outcome(answer.rows(), answer.tag(), "", "");
      } catch (TarnException failure) {
        String origin =
            failure.code() == ErrorCode.INTERNAL && failure.getCause() != null
                ? Stream.of(failure.getCause().getStackTrace()).limit(8).toList().toString()
                : "";
        return new Script.Outcome(
            List.of(),
            "",
            failure.code().sqlState(),
            String.join(
                " ",
                failure.getMessage(),
                failure.detail().orElse(""),
                failure.hint().orElse(""),
                origin));
      }
    }

    private Script.Outcome onSource(String sql) throws Exception {
      List<String> rows = new ArrayList<>();
      try (Statement statement = source().createStatement()) {
        for (ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
            result != null && result.next(); ) {
          StringJoiner row = new StringJoiner("|");
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            row.add(Objects.toString(result.getString(column), "NULL"));
          }
          rows.add(row.toString());
        }
        return new Script.Outcome(rows, "", "", "");
      } catch (SQLException failure) {
        return new Script.Outcome(List.of(), "", failure.getSQLState(), failure.getMessage());
      }
    }

    @Override
    public void restart() {
      lake.restart();
    }

    @Override
    public void close() throws SQLException {
      try (Connection unused = source) {
        lake.close();
      }
    }
  }
}
