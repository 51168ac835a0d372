package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** Whether a table far larger than the heap goes in and comes out whole. */
final class MemoryBenchmark implements Benchmark {
  private static final Map<String, String> LIMITS =
      Map.of("TARN_JAVA_OPTS", "-Xmx512m", "TARN_MEMORY_LIMIT", "2GB");
  private static final String EVENTS =
      """
      SELECT n AS id, DATE '2020-01-01' + (hash(n, 1) % 2000)::int AS day,
        hash(n, 2) % 10000 AS amount, 'user ' || hash(n, 3) % 1000000 AS name
      """;

  /** The same for the same lines in any order. */
  private record Digest(long lines, long checksum) {
    static Digest of(InputStream text) throws IOException {
      BufferedReader reader = new BufferedReader(new InputStreamReader(text, UTF_8), 1 << 16);
      CRC32C crc = new CRC32C();
      long lines = 0;
      long checksum = 0;
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        crc.reset();
        crc.update(line.getBytes(UTF_8));
        checksum += crc.getValue();
        lines++;
      }
      return new Digest(lines, checksum);
    }
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long rows = workbench.scaled(50_000_000);
    Path csv =
        workbench.cachedCsv(
            "events-" + rows + ".csv", EVENTS + "FROM range(" + rows + ") AS t (n)");
    Digest expected;
    try (InputStream text = Files.newInputStream(csv)) {
      expected = Digest.of(text);
    }
    TarnProgram tarn = workbench.tarn("lake").with(LIMITS);
    Duration load = Race.time(() -> tarn.run("load", csv.toString(), "--into", "events"));
    Duration read = Race.time(() -> readBack(tarn, expected));
    return List.of(
        new Finding(
            Finding.format("Loading, and reading back, %,d rows", rows),
            Finding.time(load) + " in, " + Finding.time(read) + " out",
            "–",
            "–",
            "works with a 512 MB heap and a 2 GB engine limit",
            true,
            Finding.format(
                "One `tarn load` of a %.2f GB CSV and one `tarn sql --format csv` of the table, whose lines must be the file's.",
                Files.size(csv) / 1e9)));
  }

  private static void readBack(TarnProgram tarn, Digest expected) throws IOException {
    Digest read =
        Processes.run(
            tarn.command("sql", "--format", "csv", "-c", "SELECT * FROM events"), Digest::of);
    if (!read.equals(expected)) {
      throw new IllegalStateException("the table gave " + read + " instead of " + expected);
    }
  }
}
