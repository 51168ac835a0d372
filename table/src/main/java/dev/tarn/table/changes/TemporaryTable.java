package dev.tarn.table.changes;

import dev.tarn.duck.DuckSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.duckdb.DuckDBAppender;
import org.jspecify.annotations.Nullable;

/** A session's table of numbers followed by texts, filled in batches. It ends with the session. */
final class TemporaryTable {
  private static final long BATCH_BYTES = 4 << 20;
  private static final int BYTES_OF_A_CELL = 48;

  private final DuckSession session;
  private final String columnsSql;
  // Random, since DuckDB also takes a string for a table's name, and a string can hold anything.
  private final String name =
      "__tarn_changes_" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());
  private final List<long[]> numbers = new ArrayList<>();
  private final List<List<@Nullable String>> texts = new ArrayList<>();
  private long bytes;

  TemporaryTable(DuckSession session, String columnsSql) {
    this.session = session;
    this.columnsSql = columnsSql;
  }

  /** The table exists once a row has been flushed. */
  String name() {
    return "temp.main." + name;
  }

  void add(List<@Nullable String> rowTexts, long... rowNumbers) {
    numbers.add(rowNumbers);
    texts.add(rowTexts);
    bytes += (long) BYTES_OF_A_CELL * (rowNumbers.length + rowTexts.size());
    rowTexts.forEach(text -> bytes += text == null ? 0 : text.length());
    if (bytes > BATCH_BYTES) {
      flush();
    }
  }

  void flush() {
    if (numbers.isEmpty()) {
      return;
    }
    session.execute("CREATE TEMP TABLE IF NOT EXISTS " + name + " (" + columnsSql + ")");
    session.call(
        connection -> {
          try (DuckDBAppender appender = connection.createAppender("temp", "main", name)) {
            for (int i = 0; i < numbers.size(); i++) {
              append(appender, numbers.get(i), texts.get(i));
            }
            // Closing would swallow a failure.
            return appender.flush();
          }
        });
    numbers.clear();
    texts.clear();
    bytes = 0;
  }

  private static void append(
      DuckDBAppender appender, long[] rowNumbers, List<@Nullable String> rowTexts)
      throws SQLException {
    appender.beginRow();
    for (long number : rowNumbers) {
      appender.append(number);
    }
    for (String text : rowTexts) {
      appender.append(text);
    }
    appender.endRow();
  }
}
