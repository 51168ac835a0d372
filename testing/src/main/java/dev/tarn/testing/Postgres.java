package dev.tarn.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway PostgreSQL on loopback that compares text bytewise, as Tarn does. */
public final class Postgres implements AutoCloseable {
  /** The password in {@link #newDatabase}'s URLs, which no output may show. */
  public static final String PASSWORD = "s3cret/p@ss+word";

  // PostgreSQL refuses to run as root.
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private final Path folder;
  private final int port;
  private final String settings;
  private int databases;

  private Postgres(Path folder, int port, String settings) {
    this.folder = folder;
    this.port = port;
    this.settings = settings;
  }

  /** Starts one that syncs nothing. It survives {@link #crash}, but not the machine's. */
  public static Postgres start() throws IOException, InterruptedException {
    return start("-c fsync=off");
  }

  /** Starts one that syncs each commit, as a benchmark needs. */
  public static Postgres startDurable() throws IOException, InterruptedException {
    return start("-c fsync=on");
  }

  /** As {@link #start()}, and fit to be mirrored. */
  public static Postgres startLogical() throws IOException, InterruptedException {
    return start(
        "-c fsync=off -c wal_level=logical -c max_replication_slots=64 -c max_wal_senders=64");
  }

  /** As {@link #startDurable}, and fit to be mirrored. */
  public static Postgres startDurableLogical() throws IOException, InterruptedException {
    return start("-c fsync=on -c wal_level=logical -c max_wal_size=4GB");
  }

  private static Postgres start(String settings) throws IOException, InterruptedException {
    Path initdb = Programs.postgres("initdb");
    Path folder = Files.createTempDirectory("tarn-postgres");
    if (ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    Postgres postgres = new Postgres(folder, freePort(), settings);
    postgres.run(
        initdb,
        "-U",
        "postgres",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--lc-collate=C",
        "--lc-ctype=C.UTF-8",
        "--no-sync");
    Files.writeString(
        folder.resolve("data/pg_hba.conf"),
        "host all tarn 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust\n");
    postgres.resume();
    return postgres;
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  public int port() {
    return port;
  }

  public String jdbcUrl() {
    return jdbcUrl("postgres");
  }

  private String jdbcUrl(String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?user=postgres";
  }

  /** The superuser's way into a database from {@link #newDatabase}. */
  public String jdbcUrlOf(String url) {
    return jdbcUrl(URI.create(url).getPath().substring(1));
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(jdbcUrl());
  }

  /**
   * Makes an empty database, and returns a URL in libpq's form for its owner, who is no superuser.
   */
  public String newDatabase() throws SQLException {
    return newDatabase("");
  }

  /** As {@link #newDatabase()}, with options of {@code CREATE DATABASE}. */
  public synchronized String newDatabase(String options) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      if (databases++ == 0) {
        statement.execute("CREATE USER tarn PASSWORD '" + PASSWORD + "'");
      }
      statement.execute(
          "CREATE DATABASE lake" + databases + " OWNER tarn TEMPLATE template0 " + options);
    }
    return "postgresql://tarn:"
        + URLEncoder.encode(PASSWORD, UTF_8)
        + "@127.0.0.1:"
        + port
        + "/lake"
        + databases;
  }

  /** Restarts, and then admits the owner of {@link #newDatabase} only over TLS. */
  public void requireTls(TestCertificate certificate) throws IOException, InterruptedException {
    Path data = folder.resolve("data");
    Files.copy(certificate.file(), data.resolve("server.crt"));
    Path key = Files.copy(certificate.key(), data.resolve("server.key"));
    Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
    Files.setOwner(key, Files.getOwner(data));
    Files.writeString(
        data.resolve("postgresql.auto.conf"), "ssl = on\n", StandardOpenOption.APPEND);
    Files.writeString(
        data.resolve("pg_hba.conf"),
        "hostssl all tarn 127.0.0.1/32 scram-sha-256\nhost all postgres 127.0.0.1/32 trust\n");
    restart();
  }

  /** Shuts down in order, ending every session. */
  public void stop() throws IOException, InterruptedException {
    run(Programs.postgres("pg_ctl"), "-w", "-m", "fast", "stop");
  }

  /** Ends at once, and so loses what was not yet written to the log. */
  public void crash() throws IOException, InterruptedException {
    run(Programs.postgres("pg_ctl"), "-w", "-m", "immediate", "stop");
  }

  /** Starts again on the same port, and returns once it takes connections. */
  public void resume() throws IOException, InterruptedException {
    String options = "-p " + port + " -h 127.0.0.1 -k '' " + settings + " -c TimeZone=UTC";
    run(Programs.postgres("pg_ctl"), "-w", "-l", folder + "/log", "-o", options, "start");
  }

  public void restart() throws IOException, InterruptedException {
    stop();
    resume();
  }

  private void run(Path program, String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    command.addAll(List.of(program.toString(), "-D", folder + "/data"));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(program + " failed: " + output);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      if (Files.exists(folder.resolve("data/postmaster.pid"))) {
        crash();
      }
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
