package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.Optional;

/**
 * Marks a commit that a protected branch would not take. So protection also stops work that began
 * before it.
 */
public record DirectChange(Ref branch) implements Attachment {
  @Override
  public Optional<Conflict> check(Sql sql, BranchHead head) {
    return head.isProtected() && branch.branch().equals(Optional.of(head.branch()))
        ? Optional.of(new Conflict.Aborted(refusal()))
        : Optional.empty();
  }

  @Override
  public void write(Sql sql, CommitId commit) {
    // The mark only guards the commit.
  }

  public TarnException refusal() {
    return new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "permission denied for branch %s, which is protected",
            branch.name())
        .withHint(
            "Make the change on another branch, and publish it with MERGE BRANCH … INTO %s.",
            Quoting.identifierIfNeeded(branch.name()));
  }
}
