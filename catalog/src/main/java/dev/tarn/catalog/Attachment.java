package dev.tarn.catalog;

import java.util.Optional;

/** State that is written with a commit, or not at all. Both steps run under the counter's lock. */
public interface Attachment {
  /** Why the commit must not be applied, if anything stands in its way. */
  default Optional<Conflict> check(Sql sql) {
    return Optional.empty();
  }

  void write(Sql sql, CommitId commit);
}
