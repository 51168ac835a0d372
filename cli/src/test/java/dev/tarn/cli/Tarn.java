package dev.tarn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs the real program, through its launcher, in a folder of the test's own. */
final class Tarn {
  /** {@code -Dtarn.launcher} names another, such as that of a release. */
  static final Path LAUNCHER =
      Path.of(System.getProperty("tarn.launcher", System.getProperty("tarn.root") + "/tarn"));

  /** Long enough for the launcher's first build on a busy machine. */
  static final Duration PATIENCE = Duration.ofMinutes(10);

  /** How a run ended. */
  record Outcome(int status, String out, String err) {
    /** Standard output, once it is clear that the run succeeded. */
    String ok() {
      assertThat(status).as("the status after: %s", err).isZero();
      return out;
    }
  }

  private final Path folder;
  private final Map<String, String> environment;
  private final byte[] input;

  private Tarn(Path folder, Map<String, String> environment, byte[] input) {
    this.folder = folder;
    this.environment = environment;
    this.input = input;
  }

  static Tarn in(Path folder) {
    return new Tarn(folder, Map.of(), new byte[0]);
  }

  Tarn with(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new Tarn(folder, more, input);
  }

  Tarn reading(String text) {
    return reading(text.getBytes(UTF_8));
  }

  Tarn reading(byte[] bytes) {
    return new Tarn(folder, environment, bytes);
  }

  Outcome run(String... arguments) {
    try (Running running = start(arguments)) {
      return running.finish();
    }
  }

  /** The CSV that statements give, which must succeed. */
  String csv(String sql) {
    return run("sql", "--format", "csv", "-c", sql).ok();
  }

  /** Runs a command of {@code sh}, in which {@code $TARN} is the launcher. */
  Outcome shell(String command) {
    try (Running running = startShell(command)) {
      return running.finish();
    }
  }

  Running startShell(String command) {
    return with("TARN", LAUNCHER.toString()).launch(List.of("sh", "-c", command));
  }

  Running start(String... arguments) {
    return launch(Stream.concat(Stream.of(LAUNCHER.toString()), Stream.of(arguments)).toList());
  }

  private Running launch(List<String> command) {
    try {
      Path streams = Files.createTempDirectory("tarn-run");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectInput(Files.write(streams.resolve("in"), input).toFile())
              .redirectOutput(streams.resolve("out").toFile())
              .redirectError(streams.resolve("err").toFile());
      builder
          .environment()
          .keySet()
          .removeIf(name -> name.startsWith("TARN_") || name.startsWith("PG"));
      builder.environment().putAll(environment);
      return new Running(builder.start(), streams);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** A run that has begun. Closing it kills it. */
  record Running(Process process, Path streams) implements AutoCloseable {
    /** Waits for a pattern in either output, and returns its first group or else all of it. */
    String await(String regex) {
      Pattern pattern = Pattern.compile(regex);
      Instant deadline = Instant.now().plus(PATIENCE);
      while (true) {
        boolean more = process.isAlive() && Instant.now().isBefore(deadline);
        String printed = read("out") + read("err");
        Matcher match = pattern.matcher(printed);
        if (match.find()) {
          return match.group(Math.min(1, match.groupCount()));
        }
        assertThat(more).as("%s may yet follow: %s", regex, printed).isTrue();
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }

    /** Sends SIGTERM and waits for the end. */
    Outcome terminate() {
      process.toHandle().destroy();
      return finish();
    }

    Outcome finish() {
      process.onExit().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
      return new Outcome(process.exitValue(), read("out"), read("err"));
    }

    private String read(String stream) {
      try {
        return new String(Files.readAllBytes(streams.resolve(stream)), UTF_8);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }

    @Override
    public void close() {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().onExit().join();
      Stream.of("in", "out", "err", "").forEach(name -> streams.resolve(name).toFile().delete());
    }
  }
}
