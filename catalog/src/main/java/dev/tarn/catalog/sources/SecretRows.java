package dev.tarn.catalog.sources;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/** The SQL of secrets. */
final class SecretRows implements RuleBook<String, Secret> {
  private static final String SELECT = "SELECT name, sealed, revision, changed_at FROM secrets";

  @Override
  public Optional<Secret> find(Sql sql, String name) {
    return sql.first(SELECT + " WHERE name = ?", SecretRows::read, name);
  }

  @Override
  public Map<String, Secret> all(Sql sql) {
    return sql.list(SELECT, SecretRows::read).stream()
        .collect(toMap(Secret::name, secret -> secret));
  }

  private static Secret read(ResultSet row) throws SQLException {
    return new Secret(
        row.getString(1), row.getString(2), row.getLong(3), Sql.instant(row.getLong(4)));
  }

  @Override
  public void write(Sql sql, String name, Optional<Secret> before, Optional<Secret> after) {
    sql.defer("DELETE FROM secrets WHERE name = ?", name);
    after.ifPresent(
        secret ->
            sql.append(
                "secrets",
                name,
                secret.sealed(),
                secret.revision(),
                Sql.micros(secret.changedAt())));
  }
}
