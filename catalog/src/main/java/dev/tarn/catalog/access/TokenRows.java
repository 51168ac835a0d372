package dev.tarn.catalog.access;

import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The SQL of tokens. */
record TokenRows(Sql sql) {
  Optional<StoredToken> withHash(String hash) {
    return sql.first("SELECT * FROM tokens WHERE hash = ?", TokenRows::read, hash);
  }

  Optional<StoredToken> withId(String id) {
    return sql.first("SELECT * FROM tokens WHERE id = ?", TokenRows::read, id);
  }

  List<StoredToken> of(RoleId user) {
    return sql.list("SELECT * FROM tokens WHERE role_id = ?", TokenRows::read, user.value());
  }

  List<StoredToken> all() {
    return sql.list("SELECT * FROM tokens", TokenRows::read);
  }

  private static StoredToken read(ResultSet row) throws SQLException {
    return new StoredToken(
        row.getString("id"),
        row.getString("hash"),
        new RoleId(row.getLong("role_id")),
        StoredToken.Origin.valueOf(row.getString("origin")),
        row.getString("family"),
        Sql.instant(row.getLong("created_at")),
        Sql.instant(row.getLong("expires_at")));
  }

  /** Also removes the tokens that have expired, so that the table grows no faster than they do. */
  void insert(StoredToken token) {
    sql.defer("DELETE FROM tokens WHERE expires_at <= ?", Sql.micros(token.createdAt()));
    sql.defer(
        "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?)",
        token.id(),
        token.hash(),
        token.user().value(),
        token.origin().name(),
        token.family(),
        Sql.micros(token.createdAt()),
        Sql.micros(token.expiresAt()));
  }

  void deleteFamily(String family) {
    sql.defer("DELETE FROM tokens WHERE family = ?", family);
  }

  void shortenFamily(String family, Instant end) {
    long micros = Sql.micros(end);
    sql.defer(
        "UPDATE tokens SET expires_at = ? WHERE family = ? AND expires_at > ?",
        micros,
        family,
        micros);
  }

  /** Whether it would outlast the token of a statement from which it stems. */
  boolean outlastsFamily(StoredToken token) {
    return token.origin() == StoredToken.Origin.STATEMENT
        && withId(token.family())
            .filter(first -> first.expiresAt().isBefore(token.expiresAt()))
            .isPresent();
  }

  void deleteOf(RoleId user, StoredToken.Origin origin) {
    sql.defer("DELETE FROM tokens WHERE role_id = ? AND origin = ?", user.value(), origin.name());
  }
}
