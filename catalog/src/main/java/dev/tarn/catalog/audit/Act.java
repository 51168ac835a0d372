package dev.tarn.catalog.audit;

import java.time.Instant;
import java.util.Optional;

/**
 * What the records of both logs begin with.
 *
 * @param id from {@link AuditLog#nextId}
 * @param text the SQL, or a request's method and path. It must hold no secret.
 */
public record Act(
    Instant at,
    long id,
    Actor actor,
    Optional<String> branch,
    Optional<String> text,
    Optional<String> sqlState) {
  /** The most characters that are kept of a text. */
  public static final int MAX_TEXT = 10_000;

  public Act {
    text = text.map(whole -> Columns.storable(whole, MAX_TEXT));
  }

  public Act failedWith(String state) {
    return new Act(at, id, actor, branch, text, Optional.of(state));
  }
}
