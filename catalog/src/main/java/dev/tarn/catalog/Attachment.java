package dev.tarn.catalog;

import java.util.Optional;
import java.util.function.Supplier;

/** State that is written with a commit, or not at all. Both steps run under the counter's lock. */
public interface Attachment {
  /**
   * A row that {@link #write} inserts, and that must not exist yet.
   *
   * @param table one whose primary key is the text column {@code id}
   */
  record Claim(String table, String id, Supplier<Conflict> ifTaken) {}

  /** Unlike {@link #check}, a claim costs no round trip under the lock. */
  default Optional<Claim> claim() {
    return Optional.empty();
  }

  /** Why the commit must not be applied, if anything stands in its way. */
  default Optional<Conflict> check(Sql sql) {
    return Optional.empty();
  }

  /** As {@link #check(Sql)}, for what turns on the branch, whose row may be behind its group. */
  default Optional<Conflict> check(Sql sql, BranchHead head) {
    return check(sql);
  }

  void write(Sql sql, CommitId commit);
}
