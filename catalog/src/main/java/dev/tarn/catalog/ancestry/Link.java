package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.BranchId;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * What a commit did with another.
 *
 * @param otherParent the parent of a picked or reverted commit, and else 0
 */
public record Link(Kind kind, Point other, long otherParent) {
  /** Only a merge makes the other commit an ancestor. */
  public enum Kind {
    MERGE,
    PICK,
    REVERT,
    RESTORE
  }

  /** A link, and the commit that has it. */
  public record Stored(Point commit, Link link) {
    static Stored read(ResultSet row) throws SQLException {
      return new Stored(
          new Point(new BranchId(row.getLong("branch_id")), row.getLong("commit_id")),
          new Link(
              Kind.valueOf(row.getString("kind")),
              new Point(new BranchId(row.getLong("other_branch")), row.getLong("other_commit")),
              row.getLong("other_parent")));
    }
  }
}
