package dev.tarn.interop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/** Tarn's own SQL, through PostgreSQL's driver. */
final class SqlSession implements Engine {
  private final Connection connection;

  SqlSession(String url, String user, String password) {
    try {
      connection = DriverManager.getConnection(url, user, password);
    } catch (SQLException failure) {
      throw new Failure(failure.getSQLState() + " " + failure.getMessage());
    }
    run("SET TIME ZONE 'UTC'");
  }

  @Override
  public List<String> run(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      List<String> rows = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          StringJoiner row = new StringJoiner("|");
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            row.add(result.getString(column) == null ? "null" : text(result, column));
          }
          rows.add(row.toString());
        }
      }
      return rows;
    } catch (SQLException failure) {
      throw new Failure(failure.getSQLState() + " " + failure.getMessage());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String text(ResultSet result, int column) throws SQLException, IOException {
    if (result.getObject(column) instanceof Array array) {
      return Engine.text(Child.JSON.valueToTree(array.getArray()));
    }
    return switch (result.getMetaData().getColumnTypeName(column)) {
      case "bool" -> Boolean.toString(result.getBoolean(column));
      case "bytea" -> HexFormat.of().formatHex(result.getBytes(column));
      case "timestamp" -> result.getObject(column, LocalDateTime.class).toString();
      case "timestamptz" -> result.getObject(column, OffsetDateTime.class).toInstant().toString();
      case "json", "jsonb" -> Engine.text(Child.JSON.readTree(result.getString(column)));
      default -> result.getString(column);
    };
  }
}
