package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Optional;

/**
 * Has a commit rejected if anything but upkeep has come to its branch since {@code head}.
 *
 * @param name the branch's
 */
public record Expectation(BranchId branch, String name, CommitId head) implements Attachment {
  public static TarnException moved(String branch, CommitId expected, CommitId found) {
    return new TarnException(
            ErrorCode.BRANCH_MOVED,
            "branch \"%s\" is at commit %d, not at the expected %d",
            branch,
            found.value(),
            expected.value())
        .withHint("Look at what has changed, and name the new commit.");
  }

  @Override
  public Optional<Conflict> check(Sql sql) {
    // The row of the ref is written only after all commits that share the transaction.
    return sql.first(
        "SELECT id FROM commits WHERE branch_id = ? AND last_change IS NULL"
            + " AND committed_at > (SELECT committed_at FROM commits WHERE id = ?) ORDER BY committed_at DESC LIMIT 1",
        row -> new Conflict.Aborted(moved(name, head, new CommitId(row.getLong(1)))),
        branch.value(),
        head.value());
  }

  @Override
  public void write(Sql sql, CommitId commit) {}
}
