package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Optional;

/**
 * The commit at which a caller believes a branch or tag to be. Upkeep changes no answer, so it
 * holds for every commit that only upkeep separates from that one. As an attachment, it is about
 * the branch of the commit.
 *
 * @param ref the name of the branch or tag
 */
public record Expectation(String ref, CommitId commit) implements Attachment {
  @Override
  public Optional<Conflict> check(Sql sql, BranchHead head) {
    return objection(sql, head.commit()).map(Conflict.Aborted::new);
  }

  @Override
  public void write(Sql sql, CommitId id) {
    // An expectation only guards the commit.
  }

  Optional<TarnException> objection(Sql sql, CommitId actual) {
    if (actual.equals(commit)
        || sql.number(
                "SELECT count(*) FROM commits a, commits b WHERE a.id = ? AND b.id = ? AND coalesce(a.last_change, a.id) = coalesce(b.last_change, b.id)",
                actual.value(),
                commit.value())
            > 0) {
      return Optional.empty();
    }
    return Optional.of(
        new TarnException(
                ErrorCode.BRANCH_MOVED,
                "\"%s\" is at commit %d, not at the expected commit %d",
                ref,
                actual.value(),
                commit.value())
            .withHint("Look at what has changed, and then expect commit %d.", actual.value()));
  }
}
