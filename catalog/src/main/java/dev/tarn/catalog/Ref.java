package dev.tarn.catalog;

import java.time.Instant;
import java.util.Optional;

/**
 * A name for a commit.
 *
 * @param branch present for a branch, which moves; absent for a tag, which does not
 * @param options as they were committed when the ref was read
 */
public record Ref(
    String name,
    Optional<BranchId> branch,
    CommitId commit,
    String createdBy,
    Instant createdAt,
    BranchOptions options) {
  public static final String MAIN = "main";

  public boolean isTag() {
    return branch.isEmpty();
  }
}
