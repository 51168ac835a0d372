package dev.tarn.pipeline.recovery;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.recovery.RestoreOptions;
import dev.tarn.engine.recovery.RestoreOptions.Leave;
import dev.tarn.engine.recovery.RestoreReport;
import dev.tarn.pipeline.Pipelines;
import dev.tarn.pipeline.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** What the tests of recovery do to a lake. */
final class Disaster {
  private Disaster() {}

  static void run(TestLake lake, String script) {
    Stream.of(script.split(";\\s*", -1)).filter(sql -> !sql.isBlank()).forEach(lake::run);
  }

  static void loseMetadata(Path folder) throws IOException {
    for (String ending : List.of("", "-wal", "-shm")) {
      Files.deleteIfExists(folder.resolve("metadata.db" + ending));
    }
  }

  @CanIgnoreReturnValue
  static RestoreReport restore(LakeOptions options, Leave... leaves) {
    return RestoreReport.of(
        options, RestoreOptions.of(Optional.empty(), leaves), false, new Pipelines());
  }

  @CanIgnoreReturnValue
  static RestoreReport restore(LakeOptions options, Path backup, Leave... leaves) {
    return RestoreReport.of(
        options, RestoreOptions.of(Optional.of(backup.toString()), leaves), false, new Pipelines());
  }

  static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> Files.isRegularFile(file) && file.toString().endsWith(ending))
          .sorted()
          .toList();
    }
  }

  /** A digest of each file below a folder. */
  static Map<Path, String> contents(Path folder) throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    for (Path file : files(folder, "")) {
      contents.put(file, UUID.nameUUIDFromBytes(Files.readAllBytes(file)).toString());
    }
    return contents;
  }

  static void copy(Path from, Path to) throws IOException {
    for (Path file : files(from, "")) {
      Path copy = to.resolve(from.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }
}
