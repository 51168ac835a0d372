package dev.tarn.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;

/** A process that ends with the tests. Its log stays in {@code target/logs}. */
final class Child {
  static final Duration PATIENCE = Duration.ofMinutes(5);
  static final Path MODULE = Path.of(System.getProperty("tarn.root"), "interop");
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();
  static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final Path log;

  private Child(Process process, Path log) {
    this.process = process;
    this.log = log;
  }

  /** An empty folder for one program. */
  static Path folder(String name) {
    try {
      return Files.createTempDirectory(
          Files.createDirectories(MODULE.resolve("target/work")), name);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static Child start(String name, List<String> command, Map<String, String> environment) {
    try {
      Path folder = folder(name);
      Path log = Files.createDirectories(MODULE.resolve("target/logs")).resolve(name + ".log");
      ProcessBuilder builder =
          new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile());
      builder
          .environment()
          .keySet()
          .removeIf(variable -> variable.matches("(?i)(AWS|TARN|PYICEBERG)_.*|.*_proxy"));
      builder.environment().put("HOME", folder.toString());
      builder.environment().putAll(environment);
      Process process = builder.start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(process)));
      return new Child(process, log);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static void kill(Process process) {
    List<ProcessHandle> started = process.descendants().toList();
    process.destroyForcibly();
    started.forEach(ProcessHandle::destroyForcibly);
  }

  /** Ends it, and the processes that it has started. */
  void kill() {
    kill(process);
  }

  /** The processes that it has started. */
  List<ProcessHandle> children() {
    return process.children().toList();
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  /** Waits until the log says so. */
  void await(String text) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!Files.readString(log).contains(text)) {
      assertThat(process.isAlive() && Instant.now().isBefore(deadline))
          .as("still starting; see %s", log)
          .isTrue();
      Thread.sleep(100);
    }
  }

  /** For a program that answers each line of JSON with another. */
  Engine with(Map<String, String> catalog) {
    return code -> {
      JsonNode reply =
          Assertions.assertTimeoutPreemptively(
              PATIENCE, () -> ask(Map.of("catalog", catalog, "code", code)));
      if (reply.has("error")) {
        throw new Engine.Failure(reply.get("error").asText());
      }
      return reply.get("rows").valueStream().map(Engine::row).toList();
    };
  }

  private synchronized JsonNode ask(Map<String, Object> request) throws IOException {
    process.outputWriter(UTF_8).append(JSON.writeValueAsString(request)).append('\n').flush();
    String reply = process.inputReader(UTF_8).readLine();
    assertThat(reply).as("a reply; see %s", log).isNotNull();
    return JSON.readTree(reply);
  }
}
