package dev.tarn.catalog;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/**
 * One piece of upkeep, and what it cost.
 *
 * @param subject absent for work on the whole lake, or on a whole branch
 * @param requestedBy absent for background work
 * @param retryAt after a failure of background work, when it is tried again
 */
public record Run(
    Kind kind,
    Optional<Subject> subject,
    String node,
    Optional<String> requestedBy,
    Instant startedAt,
    Duration duration,
    Cost cost,
    Optional<String> error,
    Optional<Instant> retryAt) {

  /** What was done. */
  public enum Kind {
    FLUSH,
    MERGE_FILES,
    APPLY_DELETES,
    SORT,
    MERGE_MANIFESTS,
    TRIM_SNAPSHOTS,
    /** Looking for work, which is recorded only if it fails. */
    PLAN,
    EXPIRE_BRANCH,
    BACKUP,
    CLEANUP;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A table of a branch, with the names that it had then. */
  public record Subject(
      BranchId branch, ObjectId table, ObjectId schema, String schemaName, String tableName) {
    /** As much of an entry as decides who may read the table. */
    public Entry entry() {
      return new Entry(table, Entry.Kind.TABLE, schema, tableName, "", false);
    }
  }

  /** A number of files, and their size. */
  public record Volume(long files, long bytes) {
    public static final Volume NONE = new Volume(0, 0);

    public Volume plus(Volume other) {
      return new Volume(files + other.files, bytes + other.bytes);
    }
  }

  /** What a run did to the warehouse, and its last commit. */
  public record Cost(Optional<CommitId> commit, Volume read, Volume written, Volume deleted) {
    public static final Cost NONE =
        new Cost(Optional.empty(), Volume.NONE, Volume.NONE, Volume.NONE);

    public Cost plus(Cost later) {
      return new Cost(
          later.commit.or(() -> commit),
          read.plus(later.read),
          written.plus(later.written),
          deleted.plus(later.deleted));
    }
  }
}
