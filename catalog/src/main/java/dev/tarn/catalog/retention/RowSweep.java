package dev.tarn.catalog.retention;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Receipts;
import dev.tarn.catalog.Sql;
import dev.tarn.common.Cancellation;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Deletes the rows that nothing keeps. What is behind a stored horizon never comes back, so this
 * needs no fence. Entries go after all that only they lead to, so that a crash strands nothing.
 */
public final class RowSweep {
  private static final int DOCUMENT_WEIGHT = 10;

  private final Sql sql;
  private final Roots roots;
  private final Liveness liveness;
  private final Deletions deletions;

  RowSweep(Database database, Roots roots, Cancellation cancellation) {
    this.sql = database.reader();
    this.roots = roots;
    this.liveness = new Liveness(roots);
    this.deletions = new Deletions(database, cancellation);
  }

  /** Deletes the catalog's copies of metadata files. */
  public void documents(Collection<String> locations) {
    locations.forEach(
        location ->
            deletions.add(DOCUMENT_WEIGHT, "DELETE FROM documents WHERE location = ?", location));
  }

  /**
   * Deletes an object's entries that are not kept, with its pieces and its dead versions' rows. Its
   * lineage goes with its last version.
   */
  public void object(Verdict verdict) {
    List<String> deadVersions = verdict.dead();
    long object = verdict.timeline().object().value();
    Entry.Kind kind = verdict.timeline().latest().kind();
    if (kind == Entry.Kind.TABLE && (!verdict.gaps().isEmpty() || !deadVersions.isEmpty())) {
      pieces(object, verdict);
    } else if (kind == Entry.Kind.VIEW && !deadVersions.isEmpty()) {
      dependencies(object, Set.copyOf(deadVersions));
    }
    if (verdict.live().isEmpty() && !verdict.gaps().isEmpty()) {
      deletions.add(1, "DELETE FROM lineage WHERE target_id = ?", object);
    }
    for (Verdict.Gap gap : verdict.gaps()) {
      deletions.addRange(
          "entries WHERE branch_id = ? AND object_id = ? AND",
          List.of(gap.branch().value(), object),
          "from_commit",
          gap.first() - 1,
          gap.last());
    }
  }

  public void derivative(Derivatives.Derivative dead) {
    deletions.add(
        1,
        "DELETE FROM derivatives WHERE object_id = ? AND version = ? AND location = ?",
        dead.object().value(),
        dead.version(),
        dead.location());
  }

  // All pieces after the horizon stay, since a rebase or a change feed may walk them.
  private void pieces(long object, Verdict verdict) {
    long horizon = verdict.horizon().reclaimed().commit();
    long done = 0;
    for (Map.Entry<Long, Long> window : verdict.windows().entrySet()) {
      if (window.getValue() > window.getKey()) {
        deletions.addRange(
            "tails WHERE object_id = ? AND",
            List.of(object),
            "commit_id",
            done,
            Math.min(window.getKey(), horizon));
        done = Math.max(done, window.getValue());
      }
    }
    deletions.addRange(
        "tails WHERE object_id = ? AND", List.of(object), "commit_id", done, horizon);
  }

  private void dependencies(long object, Set<String> versions) {
    sql
        .list(
            "SELECT target_id, version FROM dependencies WHERE object_id = ?",
            row -> Map.entry(row.getLong(1), row.getString(2)),
            object)
        .stream()
        .filter(row -> versions.contains(row.getValue()))
        .forEach(
            row ->
                deletions.add(
                    1,
                    "DELETE FROM dependencies WHERE target_id = ? AND object_id = ? AND version = ?",
                    row.getKey(),
                    object,
                    row.getValue()));
  }

  /**
   * Deletes the rows that belong to no one object.
   *
   * @param verdicts of every object
   * @return how many commits went
   */
  public long lake(Horizon horizon, List<Verdict> verdicts) {
    Moment reclaimed = horizon.reclaimed();
    names(reclaimed);
    long commits = commits(reclaimed, verdicts);
    for (Roots.Held held : roots.pins()) {
      if (!held.holdsAt(reclaimed)) {
        deletions.add(
            1,
            "DELETE FROM pins WHERE commit_branch = ? AND commit_id = ? AND released_at = ?",
            held.pin().commitBranch().value(),
            held.pin().commit().value(),
            held.until());
      }
    }
    for (Horizon.Row row : roots.horizons().values()) {
      if (!row.object().equals(ObjectId.ROOT) && row.horizon().max(horizon).equals(horizon)) {
        deletions.add(
            1,
            "DELETE FROM horizons WHERE object_id = ? AND lake_time <= ? AND reclaimed_commit <= ? AND reclaimed_time <= ?",
            row.object().value(),
            horizon.expired().time(),
            reclaimed.commit(),
            reclaimed.time());
      }
    }
    // An operation's record is for its own writer, who holds a lease from before the commit.
    deletions.addWhere("operations", "id", "commit_id <= ?", roots.leased().commit());
    return commits;
  }

  private void names(Moment reclaimed) {
    record Name(long branch, long parent, String name, long from, long until) {}
    List<Name> page;
    Name after = new Name(0, 0, "", 0, 0);
    do {
      page =
          sql.list(
              "SELECT * FROM names WHERE from_commit > 0 AND (branch_id, parent_id, name, from_commit) > (?, ?, ?, ?) ORDER BY branch_id, parent_id, name, from_commit LIMIT "
                  + Deletions.BATCH,
              row ->
                  new Name(
                      row.getLong("branch_id"),
                      row.getLong("parent_id"),
                      row.getString("name"),
                      row.getLong("from_commit"),
                      Sql.optionalLong(row, "until_commit").orElse(Span.OPEN)),
              after.branch(),
              after.parent(),
              after.name(),
              after.from());
      for (Name name : page) {
        if (liveness
            .keeper(new BranchId(name.branch()), name.from(), name.until(), reclaimed)
            .isEmpty()) {
          deletions.add(
              1,
              "DELETE FROM names WHERE from_commit > 0 AND branch_id = ? AND parent_id = ? AND name = ? AND from_commit = ?",
              name.branch(),
              name.parent(),
              name.name(),
              name.from());
        }
        after = name;
      }
    } while (page.size() == Deletions.BATCH);
  }

  /**
   * A kept commit keeps the rows of those that only upkeep separates from it, since they are read
   * as it. Forks stay for good, and so does the commit that made a kept entry, for the object's
   * history.
   */
  private long commits(Moment reclaimed, List<Verdict> verdicts) {
    Set<Long> points = new HashSet<>(liveness.points(reclaimed));
    sql
        .list(
            "SELECT branch_id, max(id) FROM commits WHERE id <= ? GROUP BY branch_id",
            row -> Map.entry(new BranchId(row.getLong(1)), row.getLong(2)),
            reclaimed.commit())
        .stream()
        .filter(head -> liveness.isOpen(head.getKey(), reclaimed))
        .forEach(head -> points.add(head.getValue()));
    Set<Long> changes = new HashSet<>();
    for (List<Long> batch : Deletions.inBatches(List.copyOf(points), Deletions.BATCH / 2)) {
      changes.addAll(
          sql.list(
              "SELECT coalesce(last_change, id) FROM commits WHERE id IN "
                  + Deletions.marks(batch.size()),
              row -> row.getLong(1),
              batch.toArray()));
    }
    Set<Long> kept = new HashSet<>();
    roots.forks().values().forEach(fork -> kept.add(fork.commit()));
    verdicts.forEach(verdict -> kept.addAll(verdict.makers()));
    return commitsBefore(
        reclaimed.commit(), (id, change) -> kept.contains(id) || changes.contains(change));
  }

  private long commitsBefore(long end, BiPredicate<Long, Long> kept) {
    long deleted = 0;
    List<Map.Entry<Long, Long>> page;
    // The first commit tells when the lake was founded.
    long after = 1;
    do {
      page =
          sql.list(
              "SELECT id, coalesce(last_change, id) FROM commits WHERE id > ? AND id < ? ORDER BY id LIMIT "
                  + Deletions.BATCH / 2,
              row -> Map.entry(row.getLong(1), row.getLong(2)),
              after,
              end);
      Object[] ids =
          page.stream()
              .filter(row -> !kept.test(row.getKey(), row.getValue()))
              .map(Map.Entry::getKey)
              .toArray();
      if (ids.length > 0) {
        deletions.add(
            ids.length, "DELETE FROM commits WHERE id IN " + Deletions.marks(ids.length), ids);
      }
      deleted += ids.length;
      after = page.isEmpty() ? end : page.get(page.size() - 1).getKey();
    } while (page.size() == Deletions.BATCH / 2);
    return deleted;
  }

  /** Forgets deleted files once every writer who may have seen them in storage has ended. */
  public void tombstones(Instant now) {
    deletions.addWhere(
        "condemned",
        "id",
        "state = 'DELETED' AND deleted_at <= ?",
        Math.min(roots.leased().time(), Sql.micros(now.minus(Receipts.LIFETIME))));
  }

  /** Runs what is still queued. */
  public void finish() {
    deletions.flush();
  }
}
