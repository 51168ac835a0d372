package dev.tarn.cli.sql;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import java.io.IOException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import javax.net.ssl.SSLException;
import org.postgresql.Driver;
import org.postgresql.core.BaseConnection;

/** Logs in to a server, with the password from the URL, the environment or the keyboard. */
final class RemoteLogin {
  private RemoteLogin() {}

  static BaseConnection connect(ServerUrl url, Optional<String> user, Optional<String> branch) {
    Properties properties = url.properties();
    user.ifPresent(name -> properties.setProperty("user", name));
    properties.putIfAbsent("user", Lake.SUPERUSER);
    properties.putIfAbsent("ApplicationName", "tarn sql");
    properties.setProperty("authenticationPluginClassName", PasswordSource.class.getName());

    try {
      return (BaseConnection) requireNonNull(new Driver().connect(url.jdbcUrl(branch), properties));
    } catch (SQLException failure) {
      throw refusal(url, failure);
    }
  }

  private static TarnException refusal(ServerUrl url, SQLException failure) {
    if (failure.getCause() instanceof TarnException own) {
      return own;
    } else if (failure.getCause() instanceof SSLException cause
        && cause.getCause() instanceof CertificateException) {
      return new TarnException(
              ErrorCode.CONNECTION_FAILURE,
              "could not connect to %s: its certificate is not trusted",
              url.address())
          .withDetail("%s", cause.getMessage())
          .withHint("Name the certificate of its authority with sslrootcert.");
    } else if (failure.getCause() instanceof IOException cause) {
      String reason =
          cause instanceof UnknownHostException
              ? "unknown host"
              : Objects.toString(cause.getMessage(), "it closed the connection");
      return new TarnException(
          ErrorCode.CONNECTION_FAILURE, "could not connect to %s: %s", url.address(), reason);
    }
    return RemoteConversation.translate(failure);
  }
}
