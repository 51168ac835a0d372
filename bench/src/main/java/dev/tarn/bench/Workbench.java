package dev.tarn.bench;

import dev.tarn.common.Quoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a benchmark works with.
 *
 * @param cache generated data, kept between runs
 * @param scratch an empty folder, removed afterwards
 * @param scale 1 for the full size
 */
record Workbench(Path launcher, Path cache, Path scratch, double scale) {
  /** Writes a file. */
  interface Generator {
    void write(Path file) throws IOException, SQLException;
  }

  long scaled(long count) {
    return Math.max(1, Math.round(count * scale));
  }

  /** Tarn on a lake of this name in the scratch folder. */
  TarnProgram tarn(String lake) {
    return new TarnProgram(launcher, scratch.resolve(lake), Map.of());
  }

  /** A generated file. It appears in the cache only once it is whole. */
  Path cached(String name, Generator generator) throws IOException, SQLException {
    Path file = cache.resolve(name);
    if (!Files.exists(file)) {
      System.err.println("  generating " + name);
      Path partial = scratch.resolve(name);
      generator.write(partial);
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }
    return file;
  }

  Path cachedCsv(String name, String query) throws IOException, SQLException {
    return cached(
        name,
        file ->
            BareDuck.main(
                new String[] {"COPY (" + query + ") TO " + literal(file) + " (FORMAT csv)"}));
  }

  static String literal(Path file) {
    return Quoting.literal(file.toString());
  }

  static void remove(Path path) throws IOException {
    if (Files.exists(path)) {
      try (Stream<Path> paths = Files.walk(path)) {
        for (Path each : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(each);
        }
      }
    }
  }
}
