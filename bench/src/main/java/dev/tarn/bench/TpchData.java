package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** TPC-H's tables and queries, from Trino's generator. */
final class TpchData {
  static final int QUERIES = 22;

  private TpchData() {}

  static Path parquet(Workbench workbench, TpchTable<?> table) throws IOException, SQLException {
    String name = "tpch-" + workbench.scale() + "-" + table.getTableName();
    return workbench.cached(
        name + ".parquet",
        file -> {
          Path text = workbench.scratch().resolve(name + ".tbl");
          writeText(table, workbench.scale(), text);
          try (Database duck = Database.bareDuck()) {
            duck.execute("CREATE TABLE t (" + columns(table) + ")");
            duck.execute(
                "COPY t FROM "
                    + Workbench.literal(text)
                    + " (FORMAT csv, DELIMITER '|', HEADER false)");
            duck.execute("COPY t TO " + Workbench.literal(file) + " (FORMAT parquet)");
          }
          Files.delete(text);
        });
  }

  static String columns(TpchTable<?> table) {
    return table.getColumns().stream()
        .map(column -> column.getColumnName() + " " + type(column))
        .collect(joining(", "));
  }

  /** The statements of a query. All but the last only prepare for it. */
  static List<String> statements(int number) throws IOException {
    try (InputStream file = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      String script = new String(requireNonNull(file).readAllBytes(), UTF_8);
      String sql = script.lines().filter(line -> !line.startsWith("--")).collect(joining("\n"));
      return List.of(sql.strip().split(";"));
    }
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "bigint";
      case INTEGER -> "integer";
      case DATE -> "date";
      case DOUBLE -> "numeric(15, 2)";
      case VARCHAR -> "text";
    };
  }

  private static void writeText(TpchTable<?> table, double scale, Path file) throws IOException {
    try (BufferedWriter writer = Files.newBufferedWriter(file)) {
      for (TpchEntity entity : table.createGenerator(scale, 1, 1)) {
        // The generator ends a line with one more delimiter.
        String line = entity.toLine();
        writer.write(line, 0, line.length() - 1);
        writer.write('\n');
      }
    }
  }
}
