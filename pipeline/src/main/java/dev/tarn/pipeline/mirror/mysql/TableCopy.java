package dev.tarn.pipeline.mirror.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Writes a table's rows as CSV. */
final class TableCopy {
  private static final int CHUNK = 1 << 16;

  /** So few that rows of many megabytes fit the heap. The server sends on without being asked. */
  private static final int ROWS_IN_MEMORY = 8;

  private final List<Declared.Family> families;
  private final String query;
  private final StringBuilder rows = new StringBuilder();

  TableCopy(SourceTable table, List<SourceColumn> columns) {
    families = columns.stream().map(column -> Declared.of(column).family()).toList();
    query =
        "SELECT "
            + columns.stream().map(TableCopy::expression).collect(joining(", "))
            + " FROM "
            + TableName.of(table).quoted();
  }

  /** No function touches a long value: beyond {@code max_allowed_packet}, it would give NULL. */
  private static String expression(SourceColumn column) {
    String name = Server.quoted(column.name());
    return switch (Declared.of(column).family()) {
      // Without ZEROFILL, and past the driver's own reading.
      case INTEGER, DECIMAL, BIT, YEAR -> "CONCAT(" + name + " + 0)";
      // By itself, the server prints six digits of a float. CONCAT would cut a double's.
      case FLOAT, DOUBLE -> name + " * 1e0";
      // The driver does not know a vector, which is never long.
      case BYTES ->
          Declared.of(column).name().equals("vector") ? "CAST(" + name + " AS BINARY)" : name;
      case DATE, TIME, DATETIME, TIMESTAMP, UUID, INET4, INET6 -> "CONCAT(" + name + ")";
      case TEXT, ENUM, SET, JSON, UNKNOWN -> name;
    };
  }

  /** A failure leaves the result open, since to close it would read all the rest. */
  void write(Connection connection, OutputStream out) throws SQLException, IOException {
    Statement statement = connection.createStatement();
    statement.setFetchSize(ROWS_IN_MEMORY);
    ResultSet result = statement.executeQuery(query);
    while (result.next()) {
      for (int i = 0; i < families.size(); i++) {
        append(result, i + 1, families.get(i));
        rows.append(i + 1 < families.size() ? ',' : '\n');
      }
      if (rows.length() >= CHUNK) {
        flush(out);
      }
    }
    flush(out);
    statement.close();
  }

  private void append(ResultSet result, int column, Declared.Family family) throws SQLException {
    if (family == Declared.Family.BYTES) {
      byte[] bytes = result.getBytes(column);
      rows.append(bytes == null ? "" : Texts.bytes(bytes));
      return;
    }
    String text = result.getString(column);
    if (text != null) {
      switch (family) {
        case FLOAT -> rows.append((float) Double.parseDouble(text));
        case DOUBLE -> rows.append(Double.parseDouble(text));
        case DATE, DATETIME -> rows.append(Texts.moment(text));
        case TIMESTAMP -> rows.append(Texts.instant(text));
        case TEXT, ENUM, SET, JSON ->
            rows.append('"').append(text.replace("\"", "\"\"")).append('"');
        default -> rows.append(text);
      }
    }
  }

  private void flush(OutputStream out) throws IOException {
    if (!rows.isEmpty()) {
      out.write(rows.toString().getBytes(UTF_8));
      rows.setLength(0);
    }
  }
}
