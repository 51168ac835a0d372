package dev.tarn.engine.signon;

import dev.tarn.catalog.access.OutsideUser;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What an identity provider says about someone who has proved who they are, in the lake's terms.
 *
 * @param roles the names of those roles, of the ones open to the provider, that the user is to have
 * @param term absent if the provider has only just been asked
 */
public record Assertion(
    String provider,
    String subject,
    String name,
    Set<String> roles,
    Map<String, String> properties,
    Optional<Term> term) {
  /** When a token was issued, and when it expires. */
  public record Term(Instant issuedAt, Instant expiresAt) {}

  public Assertion {
    name = UserNames.folded(name);
    roles = Set.copyOf(roles);
    properties = Map.copyOf(properties);
  }

  OutsideUser.Identity identity() {
    return new OutsideUser.Identity(provider, subject);
  }
}
