package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import java.io.BufferedReader;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running {@code tarn serve}, and one connection to it through pgJDBC. */
record TarnServer(Process process, Database database) implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("postgresql://admin@(\\S+)");

  static TarnServer start(TarnProgram tarn) throws IOException, SQLException {
    String password = UUID.randomUUID().toString();
    ProcessBuilder builder = tarn.command("serve", "--pg-port", "0", "--http-port", "0");
    builder.environment().put("TARN_ADMIN_PASSWORD", password);
    Process process = builder.redirectErrorStream(true).start();
    try {
      String url = "jdbc:postgresql://" + awaitAddress(process.inputReader(UTF_8));
      return new TarnServer(
          process, new Database(DriverManager.getConnection(url, "admin", password)));
    } catch (IOException | SQLException failure) {
      process.destroyForcibly();
      throw failure;
    }
  }

  private static String awaitAddress(BufferedReader log) throws IOException {
    StringBuilder said = new StringBuilder();
    for (String line = log.readLine(); line != null; line = log.readLine()) {
      Matcher listening = LISTENING.matcher(line);
      if (listening.find()) {
        // A full pipe would stop the server.
        Thread relay = new Thread(() -> relay(log));
        relay.setDaemon(true);
        relay.start();
        return listening.group(1);
      }
      said.append(line).append('\n');
    }
    throw new IOException("the server did not start: " + said);
  }

  private static void relay(BufferedReader log) {
    log.lines().forEach(line -> System.err.println("  server: " + line));
  }

  /** The Parquet files that hold a table's rows. */
  List<String> dataFiles(String table) throws SQLException {
    String sql =
        "SELECT path FROM sys.files WHERE content = 'data' AND table_name = "
            + Quoting.literal(table);
    return database.query(sql).rows().stream().map(row -> String.valueOf(row.get(0))).toList();
  }

  /** DuckDB's expression for reading those files. */
  String scanOf(String table, String options) throws SQLException {
    return dataFiles(table).stream()
        .map(path -> Quoting.literal(path.replaceFirst("^file:(//)?", "")))
        .collect(joining(", ", "read_parquet([", "]" + options + ")"));
  }

  @Override
  public void close() throws SQLException {
    try {
      database.close();
    } finally {
      process.toHandle().destroy();
      process.onExit().join();
    }
  }
}
