package dev.tarn.catalog;

import dev.tarn.catalog.Lineage.Segment;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The lake as of one commit. That never changes, so it remembers what it has looked up. */
public final class CatalogSnapshot implements Namespace {
  static final String COMMIT_COLUMNS =
      "c.id, c.branch_id AS commit_branch, c.parent_id AS parent_commit, c.author, c.message, c.committed_at, c.last_change,"
          + " (SELECT b.name FROM branches b WHERE b.id = c.branch_id) AS branch";

  private static final int REMEMBERED_LOOKUPS = 1024;

  private final Snapshots snapshots;
  private final Sql sql;
  private final Lineage lineage;
  private final StoredNamespace stored;
  private final Map<Object, Optional<Entry>> lookups = new ConcurrentHashMap<>();

  private record Name(ObjectId parent, String name) {}

  CatalogSnapshot(Snapshots snapshots, Sql sql, Lineage lineage) {
    this.snapshots = snapshots;
    this.sql = sql;
    this.lineage = lineage;
    this.stored = new StoredNamespace(sql, lineage);
  }

  public CommitId commit() {
    return new CommitId(lineage.own().last());
  }

  /** The latest commit that led here and is not upkeep. It gives the same answers as this one. */
  public CommitId lastChange() {
    return new CommitId(
        sql.number(
            "SELECT coalesce((SELECT last_change FROM commits WHERE id = ?), ?)",
            commit().value(),
            commit().value()));
  }

  /** The branch that made the commit. A branch that has made none stands at one of its parent's. */
  public BranchId branch() {
    return lineage.own().branch();
  }

  /** Whether the other's commit is this one or one of its ancestors. */
  public boolean reaches(CatalogSnapshot other) {
    return lineage.segments().stream()
        .anyMatch(
            segment ->
                segment.branch().equals(other.branch())
                    && other.commit().value() <= segment.last());
  }

  @Override
  public Optional<Entry> entry(ObjectId id) {
    return remembered(id, () -> stored.entry(id));
  }

  @Override
  public Optional<Entry> find(ObjectId parent, String name) {
    return remembered(new Name(parent, name), () -> stored.find(parent, name));
  }

  private Optional<Entry> remembered(Object question, Supplier<Optional<Entry>> lookup) {
    Optional<Entry> answer = lookups.get(question);
    if (answer != null) {
      return answer;
    }
    Optional<Entry> found = lookup.get();
    if (lookups.size() >= REMEMBERED_LOOKUPS) {
      lookups.clear();
    }
    lookups.put(question, found);
    found.ifPresent(entry -> lookups.put(entry.id(), found));
    return found;
  }

  /** The tombstone of the object that was dropped last under this name, and is still gone. */
  public Optional<Entry> lastDropped(ObjectId parent, String name) {
    return stored.lastDropped(parent, name);
  }

  @Override
  public List<Entry> all() {
    return stored.all();
  }

  @Override
  public List<Entry> children(ObjectId parent) {
    return stored.children(parent);
  }

  /** A page of a parent's live objects of one kind, in the order of their names' UTF-8 bytes. */
  public List<Entry> children(ObjectId parent, Entry.Kind kind, String afterName, int limit) {
    return stored.children(parent, kind, afterName, limit);
  }

  @Override
  public List<Entry> dependents(ObjectId id) {
    return stored.dependents(id);
  }

  /** The commits that led here and changed the object, newest first. */
  public List<Revision> history(ObjectId id) {
    List<Revision> revisions = new ArrayList<>();
    revisions(id).forEachAfter(new CommitId(0), revisions::add);
    Collections.reverse(revisions);
    return revisions;
  }

  /** What the commits that led here did to the object. */
  public Revisions revisions(ObjectId id) {
    return new Revisions(sql, lineage, id);
  }

  /** The lake as it was at a time, going back from this commit. */
  public CatalogSnapshot asOf(Instant time) {
    long micros = Sql.micros(time);
    for (Segment segment : lineage.segments()) {
      long last = sql.number("SELECT committed_at FROM commits WHERE id = ?", segment.last());
      Optional<CommitId> found =
          sql.first(
              "SELECT id FROM commits WHERE branch_id = ? AND committed_at <= ? ORDER BY committed_at DESC LIMIT 1",
              row -> new CommitId(row.getLong(1)),
              segment.branch().value(),
              Math.min(micros, last));
      if (found.isPresent()) {
        return snapshots.at(found.get(), segment.branch());
      }
    }
    Instant founded =
        Sql.instant(sql.number("SELECT committed_at FROM commits ORDER BY id LIMIT 1"));
    throw new TarnException(
            ErrorCode.UNKNOWN_VERSION, "the lake has no commit at or before %s", time)
        .withHint("Its first commit was at %s.", founded);
  }

  /** Reads {@link #COMMIT_COLUMNS}. */
  static Commit readCommit(ResultSet row) throws SQLException {
    return new Commit(
        new CommitId(row.getLong("id")),
        new BranchId(row.getLong("commit_branch")),
        row.getString("branch"),
        Sql.optionalLong(row, "parent_commit").stream().mapToObj(CommitId::new).findFirst(),
        row.getString("author"),
        row.getString("message"),
        Sql.instant(row.getLong("committed_at")),
        Sql.optionalLong(row, "last_change").isPresent());
  }
}
