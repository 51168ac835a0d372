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

  /** No user's branch or tag has a name that begins so. */
  public static final String JOB_PREFIX = "tarn-job-";

  /** Whether it is the branch of work that runs elsewhere, and so is for its owner alone. */
  public boolean isOfJob() {
    return name.startsWith(JOB_PREFIX);
  }

  public boolean isTag() {
    return branch.isEmpty();
  }
}
