package dev.tarn.catalog.sources;

import dev.tarn.catalog.access.RuleBook;
import java.time.Instant;

/**
 * A named credential, which no statement gives back.
 *
 * @param revision rises when a catalog begins to use it too, so that a concurrent DROP conflicts
 * @param changedAt when it got its value
 */
public record Secret(String name, String sealed, long revision, Instant changedAt) {
  /** The secrets, by name. */
  public static final RuleBook<String, Secret> BOOK = new SecretRows();

  public Secret touched() {
    return new Secret(name, sealed, revision + 1, changedAt);
  }
}
