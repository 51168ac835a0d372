package dev.tarn.engine.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Programs;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Real PostgreSQL behind psql, which shows command tags and PostgreSQL's own text of each value.
 */
final class PostgresSubject implements Script.Subject, AutoCloseable {
  private static final String DONE = "done\t";

  private final Postgres postgres;
  private final String database = "d" + UUID.randomUUID().toString().replace("-", "");
  private final Map<String, Psql> connections = new HashMap<>();

  private record Psql(Process process, BufferedWriter in, BufferedReader out) {}

  PostgresSubject(Postgres postgres) throws SQLException {
    this.postgres = postgres;
    try (Connection connection = postgres.connect();
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + database);
    }
  }

  @Override
  public Script.Outcome run(String connection, String sql) throws IOException {
    if (!connections.containsKey(connection)) {
      connections.put(connection, start());
    }
    Psql psql = connections.get(connection);
    // psql sends statements that are joined by \; as one message.
    StringBuilder message = new StringBuilder(sql);
    Lexer.tokens(sql).stream()
        .filter(token -> token.is(";"))
        .sorted(Comparator.comparing(Token::start).reversed())
        .forEach(token -> message.insert(token.start(), '\\'));
    psql.in().write(message + ";\n\\echo 'done\\t':SQLSTATE :LAST_ERROR_MESSAGE\n");
    psql.in().flush();
    List<String> lines = new ArrayList<>();
    String line = psql.out().readLine();
    for (; !line.startsWith(DONE); line = psql.out().readLine()) {
      lines.add(line);
    }
    String state = line.substring(DONE.length(), DONE.length() + 5);
    if (!state.equals("00000")) {
      return new Script.Outcome(List.of(), "", state, line);
    }
    boolean tagged =
        !lines.isEmpty()
            && lines
                .get(lines.size() - 1)
                .matches(
                    "(INSERT|UPDATE|DELETE|MERGE|SELECT|CREATE|ALTER|DROP|TRUNCATE|COMMENT|BEGIN|START|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|SET|RESET|DISCARD)( [A-Z0-9]+)*");
    String tag = tagged ? lines.remove(lines.size() - 1) : "SELECT " + lines.size();
    return new Script.Outcome(lines, tag, "", "");
  }

  private Psql start() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Programs.postgres("psql").toString(),
            "-XAt",
            "-P",
            "null=NULL",
            "-v",
            "SHOW_ALL_RESULTS=off",
            "-h",
            "127.0.0.1",
            "-p",
            "" + postgres.port(),
            "-U",
            "postgres",
            database);
    builder.environment().put("PGCLIENTENCODING", "UTF8");
    builder.environment().put("PGOPTIONS", "-c lock_timeout=5s");
    Process process = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
    return new Psql(process, process.outputWriter(UTF_8), process.inputReader(UTF_8));
  }

  @Override
  public void restart() {
    close();
  }

  @Override
  public void close() {
    connections.values().forEach(psql -> psql.process().destroy());
    connections.clear();
  }
}
