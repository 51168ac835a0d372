package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBDriver;

/** Runs the programs that are measured from outside. */
final class Processes {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private Processes() {}

  /** Takes a program's standard output as it comes. */
  interface OutputReader<T> {
    T read(InputStream output) throws IOException;
  }

  /** Runs a statement in a new JVM, whose class path holds only DuckDB's driver and one class. */
  static void runBareDuck(String sql) throws IOException {

    String classPath = jarOf(BareDuck.class) + File.pathSeparator + jarOf(DuckDBDriver.class);
    run(
        new ProcessBuilder(JAVA, "-cp", classPath, BareDuck.class.getName(), sql),
        InputStream::readAllBytes);
  }

  /** Runs a program to its end, and throws with what it said if it fails. */
  static <T> T run(ProcessBuilder builder, OutputReader<T> reader) throws IOException {
    Path errors = Files.createTempFile("tarn-bench", ".log");
    Process process = builder.redirectError(errors.toFile()).start();
    try (InputStream output = process.getInputStream()) {
      process.getOutputStream().close();
      T result = reader.read(output);
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException(builder.command() + " failed: " + Files.readString(errors));
      }
      return result;
    } finally {
      process.destroyForcibly();
      Files.delete(errors);
    }
  }

  /** Waits for a server to say that it is up, and passes on what it says later. */
  static MatchResult await(Process server, Pattern up) throws IOException {
    BufferedReader log = server.inputReader(UTF_8);
    StringBuilder said = new StringBuilder();
    for (String line = log.readLine(); line != null; line = log.readLine()) {
      Matcher matcher = up.matcher(line);
      if (matcher.find()) {
        // A full pipe would stop the server.
        Thread relay =
            new Thread(
                () -> log.lines().forEach(later -> System.err.println("  server: " + later)));
        relay.setDaemon(true);
        relay.start();
        return matcher.toMatchResult();
      }
      said.append(line).append('\n');
    }
    throw new IOException("the server did not start: " + said);
  }

  private static Path jarOf(Class<?> type) {
    return Path.of(
        java.net.URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
