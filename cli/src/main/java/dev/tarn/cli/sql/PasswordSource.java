package dev.tarn.cli.sql;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Properties;
import org.postgresql.plugin.AuthenticationPlugin;
import org.postgresql.plugin.AuthenticationRequestType;

/** Finds the password when a server asks for one. pgJDBC makes this class by its name. */
public final class PasswordSource implements AuthenticationPlugin {
  private final Properties connection;

  /** The properties hold the password from the URL or from {@code ~/.pgpass}, if there is one. */
  public PasswordSource(Properties connection) {
    this.connection = connection;
  }

  @Override
  public char[] getPassword(AuthenticationRequestType type) {
    String known = connection.getProperty("password");
    if (known != null) {
      return known.toCharArray();
    }
    String user = connection.getProperty("user");
    return Keyboard.console()
        .map(console -> console.readPassword("Password for %s: ", user))
        .orElseThrow(
            () ->
                new TarnException(
                        ErrorCode.INVALID_PASSWORD,
                        "the server asks for the password of \"%s\"",
                        user)
                    .withHint("Set TARN_PASSWORD."));
  }
}
