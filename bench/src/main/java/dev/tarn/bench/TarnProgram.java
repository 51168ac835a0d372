package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The real program on one lake, started as a user starts it. */
record TarnProgram(Path launcher, Path lake, Map<String, String> environment) {
  TarnProgram with(Map<String, String> environment) {
    return new TarnProgram(launcher, lake, environment);
  }

  /** For a lake whose files are stand-ins, at which upkeep would only fail. */
  TarnProgram withoutUpkeep() {
    Map<String, String> more = new HashMap<>(environment);
    more.put("TARN_UPKEEP_BUDGET", "0");
    return with(more);
  }

  /** Runs a command to its end, and returns its standard output. */
  String run(String... arguments) throws IOException {
    return new String(Processes.run(command(arguments), InputStream::readAllBytes), UTF_8);
  }

  ProcessBuilder command(String... arguments) {
    List<String> command = new ArrayList<>(List.of(launcher.toString()));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--lake", lake.toString()));
    // Away from any tarn.toml and TARN_ variable, so that the defaults are what is measured.
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(requireNonNull(lake.getParent()).toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("TARN_"));
    builder.environment().putAll(environment);
    return builder;
  }
}
