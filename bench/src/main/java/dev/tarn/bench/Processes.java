package dev.tarn.bench;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.duckdb.DuckDBDriver;

/** Runs the programs that are measured from outside. */
final class Processes {
  private Processes() {}

  /** Takes a program's standard output as it comes. */
  interface OutputReader<T> {
    T read(InputStream output) throws IOException;
  }

  /** Runs a statement in a new JVM, whose class path holds only DuckDB's driver and one class. */
  static void runBareDuck(String sql) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = jarOf(BareDuck.class) + File.pathSeparator + jarOf(DuckDBDriver.class);
    run(
        new ProcessBuilder(java, "-cp", classPath, BareDuck.class.getName(), sql),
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

  private static Path jarOf(Class<?> type) {
    return Path.of(
        java.net.URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
