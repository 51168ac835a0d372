package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Optional;

/**
 * An {@link Expectation} of the branch or tag that a change reads from: the start of a new one, or
 * the source of a merge.
 */
public record Standstill(Ref ref, CommitId expected) implements Attachment {
  @Override
  public Optional<Conflict> check(Sql sql) {
    return objection(sql).map(Conflict.Aborted::new);
  }

  @Override
  public void write(Sql sql, CommitId id) {
    // It only guards the commit.
  }

  Optional<TarnException> objection(Sql sql) {
    Optional<Ref> now = Refs.current(sql, ref);
    if (now.isEmpty()) {
      return Optional.of(
          new TarnException(
              ErrorCode.BRANCH_MOVED, "\"%s\" has been dropped meanwhile", ref.name()));
    }
    // A branch's row is written only after all the commits that share a transaction.
    CommitId head =
        ref.branch()
            .flatMap(
                branch ->
                    sql.first(
                        "SELECT id FROM commits WHERE branch_id = ? ORDER BY committed_at DESC LIMIT 1",
                        row -> new CommitId(row.getLong(1)),
                        branch.value()))
            .orElse(now.get().commit());
    return new Expectation(ref.name(), expected).objection(sql, head);
  }
}
