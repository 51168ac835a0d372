package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Commit;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.retention.Expiry;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** Answers questions about the graph of commits. */
public final class Ancestry {
  private static final String IN_STRETCH = "branch_id = ? AND %1$s > ? AND %1$s <= ?";

  /**
   * The same as a condition on {@code commits}, whose index goes by time. The stretch's bounds need
   * not be the branch's commits, nor still have rows.
   */
  private static final String COMMITS_IN_STRETCH =
      " FROM commits c WHERE c.branch_id = ? AND c.id > ? AND c.id <= ? AND c.last_change IS NULL"
          + " AND c.committed_at >= coalesce((SELECT committed_at FROM commits WHERE id = ?), 0)";

  private final Sql sql;

  public Ancestry(Sql leased) {
    this.sql = leased;
  }

  public Divergence compare(Point source, Point target) {
    return compare(List.of(source), List.of(target));
  }

  /** Each side stands for a commit that has merged all of these. */
  public Divergence compare(List<Point> sources, List<Point> targets) {
    return Walk.of(sql, sources, targets);
  }

  /** A commit and all that led to it, also through merges. */
  public List<Stretch> ancestors(Point commit) {
    return Walk.whole(sql, commit);
  }

  /** Whether a commit is the other or descends from it, also through merges. */
  public boolean reaches(Point commit, Point other) {
    return compare(other, commit).ahead().isEmpty();
  }

  /** A commit, unless it has expired. */
  public Optional<Commit> commit(CommitId id) {
    return sql.first(
        "SELECT " + CatalogSnapshot.COMMIT_COLUMNS + " FROM commits c WHERE c.id = ?",
        CatalogSnapshot::readCommit,
        id.value());
  }

  /** How many of the commits are retained and are not upkeep. */
  public long count(List<Stretch> stretches) {
    return stretches.stream()
        .mapToLong(
            stretch ->
                sql.number(
                    "SELECT count(*)" + COMMITS_IN_STRETCH,
                    stretch.branch().value(),
                    stretch.after(),
                    stretch.last(),
                    stretch.after()))
        .sum();
  }

  /** Whether any of the commits, retained or not, is not upkeep. */
  public boolean hasChanges(List<Stretch> stretches) {
    // A last commit whose row has expired counts as a change.
    return stretches.stream()
        .anyMatch(
            stretch ->
                sql.first(
                        "SELECT last_change FROM commits WHERE id = ? AND last_change IS NOT NULL",
                        row -> row.getLong(1),
                        stretch.last())
                    .map(change -> change > stretch.after() && change > forkOf(stretch.branch()))
                    .orElse(true));
  }

  private long forkOf(BranchId branch) {
    return sql.number("SELECT coalesce(fork_commit, 0) FROM branches WHERE id = ?", branch.value());
  }

  /**
   * The objects that the commits have touched, in the order of their ids. Upkeep's count too, since
   * its entry may be all that is left of a user's change.
   */
  public SortedSet<ObjectId> touched(List<Stretch> stretches) {
    return touched(stretches, "parent_id <> " + ObjectId.INTERNAL.value() + " AND ");
  }

  private SortedSet<ObjectId> touched(List<Stretch> stretches, String condition) {
    SortedSet<ObjectId> objects = new TreeSet<>(Comparator.comparingLong(ObjectId::value));
    for (Stretch stretch : stretches) {
      objects.addAll(
          sql.list(
              "SELECT DISTINCT object_id FROM entries WHERE rows_added >= 0 AND "
                  + condition
                  + IN_STRETCH.formatted("from_commit"),
              row -> new ObjectId(row.getLong(1)),
              stretch.branch().value(),
              stretch.after(),
              stretch.last()));
    }
    return objects;
  }

  /** All objects that a commit changed. It throws if what it did to any of them has expired. */
  public SortedSet<ObjectId> changedBy(Point commit) {
    List<Stretch> alone = List.of(Stretch.of(commit));
    if (sql.number(
            "SELECT count(*) FROM commits WHERE id = ? AND changed_objects = ?",
            commit.commit(),
            touched(alone, "").size())
        == 0) {
      throw new Expiry(sql).expired(commit.id(), ObjectId.ROOT);
    }
    return touched(alone);
  }

  /**
   * Whether it is certain that the commits after one of a line gave a table no new key. Once any of
   * them may have expired, it is not.
   */
  public boolean onlyUpdated(ObjectId table, CatalogSnapshot after, CatalogSnapshot upTo) {
    return upTo.reaches(after)
        && upTo.lineAfter(after).stream()
            .allMatch(
                stretch ->
                    sql.list(
                            "SELECT 1 FROM entries WHERE object_id = ? AND "
                                + IN_STRETCH.formatted("from_commit")
                                + " AND effect NOT IN ('UPDATED', 'MOVED') LIMIT 1",
                            row -> true,
                            table.value(),
                            stretch.branch().value(),
                            stretch.after(),
                            stretch.last())
                        .isEmpty())
        // Rows go only after the horizon has passed them, so this comes last.
        && sql.number(
                "SELECT max(reclaimed_commit) FROM horizons WHERE object_id IN (0, ?)",
                table.value())
            <= after.commit().value();
  }

  /** The links of one kind that the commits have. */
  public List<Link.Stored> links(List<Stretch> stretches, Link.Kind kind) {
    return stretches.stream()
        .flatMap(
            stretch ->
                sql
                    .list(
                        "SELECT * FROM links WHERE kind = ? AND "
                            + IN_STRETCH.formatted("commit_id"),
                        Link.Stored::read,
                        kind.name(),
                        stretch.branch().value(),
                        stretch.after(),
                        stretch.last())
                    .stream())
        .toList();
  }

  /** The links of the commits from {@code first} to {@code last}, on any branch, in order. */
  public List<Link.Stored> links(long first, long last) {
    return sql.list(
        "SELECT * FROM links WHERE commit_id >= ? AND commit_id <= ? ORDER BY commit_id, kind, other_commit",
        Link.Stored::read,
        first,
        last);
  }

  public boolean isMerge(Point commit) {
    return !links(List.of(Stretch.of(commit)), Link.Kind.MERGE).isEmpty();
  }

  /** The picks and reverts that a commit made, which whoever picks it has too. */
  public List<Link> carriedBy(Point commit) {
    return links(commit.commit(), commit.commit()).stream()
        .map(Link.Stored::link)
        .filter(link -> link.kind() == Link.Kind.PICK || link.kind() == Link.Kind.REVERT)
        .toList();
  }

  /**
   * The picks and reverts whose change both sides have, though their bases have not. Oldest first.
   */
  public List<Link> sharedChanges(Divergence divergence) {
    return new SharedChanges(this, sql, divergence).find();
  }
}
