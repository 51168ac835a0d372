package dev.tarn.catalog.retention;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;

/**
 * Keeps the whole lake as of one commit, for as long as it stands. Tags and branches are pins, and
 * whatever else must outlast retention becomes one under a kind of its own.
 *
 * @param kind what holds it, as {@code sys.storage} shows that
 * @param commitBranch the branch that made the commit
 * @param branch for a branch's pin, which is on its fork: the branch, whose head it keeps too
 */
public record Pin(
    String kind, String name, CommitId commit, BranchId commitBranch, Optional<BranchId> branch) {
  public static final String BRANCH = "branch";
  public static final String TAG = "tag";

  /** Keeps files for a copy of the metadata. It makes no commit readable, so it can end at once. */
  public static final String BACKUP = "backup";

  /**
   * Adds the pin in a transaction under the lake's lock, or throws if part of the commit is gone.
   */
  public void add(Sql transaction) {
    new Expiry(transaction).requireUnreclaimed(commit);
    transaction.append(
        "pins",
        kind,
        name,
        commit.value(),
        commitBranch.value(),
        branch.map(BranchId::value).orElse(null),
        null);
  }

  /**
   * As {@link #add}, for a commit that is known to be whole. A pin of the same name may stand
   * already.
   */
  public void addLeased(Sql transaction) {
    transaction.appendIfAbsent(
        "pins", kind, name, commit.value(), commitBranch.value(), null, null);
  }

  /**
   * Ends a pin. Like any other change, that takes effect for clean-up after the retention period.
   */
  public static void release(Sql transaction, String kind, String name, Instant now) {
    transaction.defer(
        "UPDATE pins SET released_at = ? WHERE kind = ? AND name = ? AND released_at IS NULL",
        Moment.tick(transaction, now),
        kind,
        name);
  }

  /** The name of what holds it. A backup has a pin for each of its commits. */
  String holder() {
    return kind.equals(BACKUP) ? name.substring(0, name.indexOf('/')) : name;
  }

  static Pin read(ResultSet row) throws SQLException {
    return new Pin(
        row.getString("kind"),
        row.getString("name"),
        new CommitId(row.getLong("commit_id")),
        new BranchId(row.getLong("commit_branch")),
        Sql.optionalLong(row, "branch_id").stream().mapToObj(BranchId::new).findFirst());
  }
}
