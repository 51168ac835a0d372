package dev.tarn.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway PostgreSQL on loopback that compares text bytewise, as Tarn does. */
public final class Postgres implements AutoCloseable {
  // PostgreSQL refuses to run as root.
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  private final Path folder;
  private final int port;

  private Postgres(Path folder, int port) {
    this.folder = folder;
    this.port = port;
  }

  public static Postgres start() throws IOException, InterruptedException {
    Path initdb = Programs.postgres("initdb");
    Path folder = Files.createTempDirectory("tarn-postgres");
    if (ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    Postgres postgres = new Postgres(folder, freePort());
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
    String options = "-p " + postgres.port + " -h 127.0.0.1 -k '' -c fsync=off -c TimeZone=UTC";
    postgres.run(Programs.postgres("pg_ctl"), "-w", "-l", folder + "/log", "-o", options, "start");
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
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres";
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(jdbcUrl());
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
      run(Programs.postgres("pg_ctl"), "-w", "-m", "immediate", "stop");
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
