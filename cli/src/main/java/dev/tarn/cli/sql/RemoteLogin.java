package dev.tarn.cli.sql;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.postgresql.Driver;
import org.postgresql.core.BaseConnection;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

/** Logs in to a server, with the password from the URL, the environment or the keyboard. */
final class RemoteLogin {
  private RemoteLogin() {}

  static BaseConnection connect(ServerUrl url, Optional<String> user, Optional<String> branch) {
    Properties properties = url.properties();
    user.ifPresent(name -> properties.setProperty("user", name));
    properties.putIfAbsent("user", Lake.SUPERUSER);
    properties.putIfAbsent("ApplicationName", "tarn sql");
    Stream.of("TARN_PASSWORD", "PGPASSWORD")
        .map(System::getenv)
        .filter(Objects::nonNull)
        .forEach(password -> properties.putIfAbsent("password", password));
    while (true) {
      try {
        return (BaseConnection)
            requireNonNull(new Driver().connect(url.jdbcUrl(branch), properties));
      } catch (SQLException failure) {
        if (properties.containsKey("password") || !wantsPassword(failure)) {
          throw refusal(url, failure);
        }
        properties.setProperty("password", askPassword(properties.getProperty("user")));
      }
    }
  }

  /** The driver has no code for this: it shares one with the refusals that it decides by itself. */
  private static boolean wantsPassword(SQLException failure) {
    return PSQLState.CONNECTION_REJECTED.getState().equals(failure.getSQLState())
        && failure instanceof PSQLException own
        && own.getServerErrorMessage() == null
        && !String.valueOf(failure.getMessage()).contains("SSL");
  }

  private static String askPassword(String user) {
    char[] password =
        Keyboard.console().map(keys -> keys.readPassword("Password for %s: ", user)).orElse(null);
    if (password == null) {
      throw new TarnException(
              ErrorCode.INVALID_PASSWORD, "the server asks for the password of \"%s\"", user)
          .withHint("Set TARN_PASSWORD.");
    }
    return new String(password);
  }

  private static TarnException refusal(ServerUrl url, SQLException failure) {
    if (failure.getCause() instanceof IOException cause) {
      String reason =
          cause instanceof java.net.UnknownHostException ? "unknown host" : cause.getMessage();
      return new TarnException(
          ErrorCode.CONNECTION_FAILURE, "could not connect to %s: %s", url.address(), reason);
    }
    return RemoteConversation.translate(failure);
  }
}
