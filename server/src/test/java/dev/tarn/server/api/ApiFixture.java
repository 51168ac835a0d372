package dev.tarn.server.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.server.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A lake for the tests of one class, with a superuser at both doors. */
abstract class ApiFixture {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  ApiClient admin;

  @BeforeEach
  void logIn() throws SQLException {
    admin = ApiClient.of(SERVER, "admin");
  }

  /**
   * Runs each on main, or where an earlier one has gone, and returns the last one's first column.
   */
  @CanIgnoreReturnValue
  static List<String> sql(String... statements) throws SQLException {
    try (Connection connection = SERVER.connect()) {
      List<String> values = List.of();
      for (String statement : statements) {
        values = TestServer.run(connection, statement);
      }
      return values;
    }
  }

  static ApiClient newUser(String name) throws SQLException {
    sql("CREATE USER " + name, "GRANT CREATE ON DATABASE lake TO " + name);
    return ApiClient.of(SERVER, name);
  }
}
