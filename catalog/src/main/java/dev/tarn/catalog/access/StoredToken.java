package dev.tarn.catalog.access;

import java.time.Instant;

/**
 * What is kept of a bearer token: enough to recognize it, and not enough to make it.
 *
 * @param family the id of the first token in the chain of exchanges that led to this one
 */
public record StoredToken(
    String id,
    String hash,
    RoleId user,
    Origin origin,
    String family,
    Instant createdAt,
    Instant expiresAt) {
  /** What the first token of a family was given for. */
  public enum Origin {
    /** CREATE TOKEN. */
    STATEMENT,
    /** A login. Such a token ends when the password changes. */
    PASSWORD
  }

  @Override
  public String toString() {
    return "token " + id;
  }
}
