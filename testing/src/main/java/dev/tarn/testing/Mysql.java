package dev.tarn.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A throwaway MariaDB or MySQL on loopback, with a binary log that is fit to be mirrored. */
public final class Mysql implements AutoCloseable {
  /** Of the users that {@link #newUser} makes. No output may show it. */
  public static final String PASSWORD = "s3cret/p@ss+word";

  private final Path folder;
  private final int port;
  private final boolean mariaDb;
  private final List<String> command = new ArrayList<>();
  private @Nullable Process process;

  private Mysql(Path program, boolean mariaDb) throws IOException {
    this.folder = Files.createTempDirectory("tarn-mysql");
    this.port = Postgres.freePort();
    this.mariaDb = mariaDb;
    command.add(program.toString());
    command.addAll(storage());
    command.addAll(
        List.of(
            "--port=" + port,
            "--bind-address=127.0.0.1",
            "--socket=" + folder + "/socket",
            "--pid-file=" + folder + "/pid",
            "--server-id=1",
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--binlog-row-metadata=FULL",
            "--sync-binlog=0",
            "--innodb-flush-log-at-trx-commit=2",
            "--character-set-server=utf8mb4",
            "--performance-schema=OFF",
            "--default-time-zone=+05:30"));
  }

  /** With more of the server's options. */
  public static Mysql startMariaDb(String... options) throws IOException, InterruptedException {
    String howToGetIt = "Install Debian's mariadb-server-core and mariadb-client-core.";
    Path installer = Programs.require("mariadb-install-db", howToGetIt);
    Mysql server = new Mysql(Programs.require("mariadbd", howToGetIt), true);
    server.install(
        installer,
        "--auth-root-authentication-method=normal",
        "--skip-test-db",
        "--skip-name-resolve");
    server.command.add("--skip-name-resolve");
    server.command.addAll(List.of(options));
    server.resume();
    return server;
  }

  public static Mysql startMysql() throws IOException, InterruptedException {
    // MariaDB installs a mysqld too, but no ibd2sdi.
    Path program =
        Programs.require("ibd2sdi", "Install mysql-server from conda-forge.")
            .resolveSibling("mysqld");
    Mysql server = new Mysql(program, false);
    server.install(program, "--initialize-insecure");
    server.command.add("--mysqlx=OFF");
    server.resume();
    return server;
  }

  private List<String> storage() {
    return List.of(
        "--no-defaults",
        "--datadir=" + folder + "/data",
        "--tmpdir=" + folder,
        "--user=" + System.getProperty("user.name"),
        "--innodb-buffer-pool-size=32M",
        mariaDb ? "--innodb-log-file-size=16M" : "--innodb-redo-log-capacity=32M");
  }

  private void install(Path program, String... options) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of(program.toString()));
    words.addAll(storage());
    words.addAll(List.of(options));
    if (launch(words).waitFor() != 0) {
      throw failure();
    }
  }

  private Process launch(List<String> words) throws IOException {
    return new ProcessBuilder(words)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  private IOException failure() throws IOException {
    return new IOException("the server did not start: " + Files.readString(folder.resolve("log")));
  }

  public boolean isMariaDb() {
    return mariaDb;
  }

  /** As a catalog takes it. */
  public String url() {
    return "mysql://127.0.0.1:" + port;
  }

  /** As root. It takes several statements at once. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:mariadb://127.0.0.1:"
            + port
            + "/?user=root&allowMultiQueries=true&allowPublicKeyRetrieval=true");
  }

  /** Runs statements as root, in a session of their own. */
  public void run(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  /** Makes a user with these privileges on everything. */
  public void newUser(String name, String privileges) throws SQLException {
    run(
        "CREATE USER "
            + name
            + " IDENTIFIED BY '"
            + PASSWORD
            + "'; GRANT "
            + privileges
            + " ON *.* TO "
            + name);
  }

  /** Kills the server. */
  public void crash() throws InterruptedException {
    if (process != null) {
      process.destroyForcibly().waitFor();
    }
  }

  /** Starts again on the same port, and returns once it takes connections. */
  public void resume() throws IOException, InterruptedException {
    Process started = launch(command);
    process = started;
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (true) {
      try {
        connect().close();
        return;
      } catch (SQLException notYet) {
        if (started.waitFor(100, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
          crash();
          throw failure();
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      crash();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
