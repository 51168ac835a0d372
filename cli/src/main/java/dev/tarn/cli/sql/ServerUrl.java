package dev.tarn.cli.sql;

import dev.tarn.common.PostgresUrl;
import dev.tarn.engine.Lake;
import dev.tarn.server.ServerOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** A Tarn server's address in libpq's form. It may hold a password, so no message repeats it. */
public final class ServerUrl {
  private final PostgresUrl url;

  private ServerUrl(PostgresUrl url) {
    this.url = url;
  }

  /** Throws if the text is no such URL. */
  public static ServerUrl parse(String text, Map<String, String> environment) {
    Map<String, String> variables = new HashMap<>(environment);
    String password = environment.getOrDefault("TARN_PASSWORD", "");
    if (!password.isEmpty()) {
      variables.put("PGPASSWORD", password);
    }
    return new ServerUrl(PostgresUrl.parse(text, ServerOptions.DEFAULT_PG_PORT, variables));
  }

  String address() {
    return url.hosts();
  }

  /** The URL for pgJDBC. A branch replaces the one in the database's name. */
  String jdbcUrl(Optional<String> branch) {
    String database = url.database().orElse(Lake.DATABASE);
    return url.jdbcUrl(branch.map(name -> database.split("/", 2)[0] + "/" + name).orElse(database));
  }

  /** The user, the password and the options, as far as the URL and the environment have them. */
  Properties properties() {
    return url.jdbcProperties();
  }
}
