package dev.tarn.bench;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** Describes what the figures were measured on. */
final class Machine {
  private Machine() {}

  static String description() throws IOException, SQLException {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    try (Database duck = Database.bareDuck()) {
      return Finding.format(
          "%d cores (%s), %.0f GiB of memory, %s, Java %s, DuckDB %s",
          Runtime.getRuntime().availableProcessors(),
          processor(),
          memory / (double) (1L << 30),
          System.getProperty("os.name"),
          System.getProperty("java.version"),
          duck.connection().getMetaData().getDatabaseProductVersion());
    }
  }

  private static String processor() throws IOException {
    Path information = Path.of("/proc/cpuinfo");
    List<String> lines =
        Files.isReadable(information) ? Files.readAllLines(information) : List.of();
    return lines.stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse(System.getProperty("os.arch"));
  }
}
