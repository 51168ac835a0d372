package dev.tarn.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** A JVM that does nothing but run one statement on DuckDB's stock driver. */
public final class BareDuck {
  private BareDuck() {}

  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute(arguments[0]);
    }
  }
}
