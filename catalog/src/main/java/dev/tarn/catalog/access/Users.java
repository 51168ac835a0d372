package dev.tarn.catalog.access;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import java.time.Clock;
import java.util.Optional;

/** Who may log in. Users are the same on every branch. */
public final class Users {
  public static final String SUPERUSER = "admin";

  private final Sql sql;

  public Users(Database database, Clock clock) {
    this.sql = database.reader();
  }

  public Optional<String> passwordVerifier(String user) {
    return sql.first(
        "SELECT password_verifier FROM users WHERE name = ?", row -> row.getString(1), user);
  }

  public void setPasswordVerifier(String user, String verifier) {
    sql.update(
        "INSERT INTO users VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET password_verifier = excluded.password_verifier",
        user,
        verifier);
  }
}
