package dev.tarn.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The lake as of one commit. A branch has entries only for what it changed, so each lookup walks
 * from the commit's branch through its ancestors, each as of the fork.
 */
public final class CatalogSnapshot implements Namespace {
  static final String COMMITS =
      "SELECT c.*, b.name AS branch FROM commits c JOIN branches b ON b.id = c.branch_id";

  private final Sql sql;
  private final CommitId commit;
  private final List<Segment> lineage;

  // Every table name of a query asks for the same few schemas.
  private final Map<String, Optional<Entry>> schemasByName = new ConcurrentHashMap<>();
  private final Map<ObjectId, Entry> schemasById = new ConcurrentHashMap<>();

  /** A branch's commits up to and including {@code last}. */
  private record Segment(long branch, long last, OptionalLong fork) {}

  private CatalogSnapshot(Sql sql, CommitId commit, List<Segment> lineage) {
    this.sql = sql;
    this.commit = commit;
    this.lineage = lineage;
  }

  static CatalogSnapshot at(Sql sql, CommitId commit) {
    List<Segment> lineage = new ArrayList<>();
    for (OptionalLong next = OptionalLong.of(commit.value()); next.isPresent(); ) {
      long last = next.getAsLong();
      Segment segment =
          sql.first(
                  "SELECT b.id, b.fork_commit FROM commits c JOIN branches b ON b.id = c.branch_id WHERE c.id = ?",
                  row -> new Segment(row.getLong("id"), last, Sql.optionalLong(row, "fork_commit")),
                  last)
              .orElseThrow(
                  () ->
                      new TarnException(ErrorCode.UNKNOWN_VERSION, "commit %d does not exist", last)
                          .withHint("sys.commits lists the commits."));
      lineage.add(segment);
      next = segment.fork();
    }
    return new CatalogSnapshot(sql, commit, lineage);
  }

  public CommitId commit() {
    return commit;
  }

  @Override
  public Optional<Entry> entry(ObjectId id) {
    return Optional.ofNullable(schemasById.get(id)).or(() -> entryIn(lineage, id));
  }

  private Optional<Entry> entryIn(List<Segment> segments, ObjectId id) {
    for (Segment segment : segments) {
      Optional<Entry> entry =
          sql.first(
              "SELECT * FROM entries WHERE branch_id = ? AND object_id = ? AND from_commit <= ? ORDER BY from_commit DESC LIMIT 1",
              CatalogSnapshot::readEntry,
              segment.branch(),
              id.value(),
              segment.last());
      if (entry.isPresent()) {
        return entry;
      }
    }
    return Optional.empty();
  }

  @Override
  public Optional<Entry> find(ObjectId parent, String name) {
    if (!parent.equals(ObjectId.ROOT)) {
      return holder(parent, name);
    }
    Optional<Entry> schema = schemasByName.computeIfAbsent(name, unused -> holder(parent, name));
    schema.ifPresent(entry -> schemasById.put(entry.id(), entry));
    return schema;
  }

  // Only the object that took the name last can still hold it, so one row decides for a branch.
  private Optional<Entry> holder(ObjectId parent, String name) {
    for (int depth = 0; depth < lineage.size(); depth++) {
      Segment segment = lineage.get(depth);
      List<Segment> nearer = lineage.subList(0, depth);
      Optional<Entry> holder =
          sql.first(
                  """
                  SELECT * FROM (
                    SELECT * FROM entries
                    WHERE branch_id = ? AND parent_id = ? AND name = ? AND dropped = 0 AND from_commit <= ?
                    ORDER BY from_commit DESC LIMIT 1) latest
                  WHERE until_commit > ?
                  """,
                  CatalogSnapshot::readEntry,
                  segment.branch(),
                  parent.value(),
                  name,
                  segment.last(),
                  segment.last())
              .filter(entry -> entryIn(nearer, entry.id()).isEmpty());
      if (holder.isPresent()) {
        return holder;
      }
    }
    return Optional.empty();
  }

  /** The tombstone of the object that was dropped last under this name, and is still gone. */
  public Optional<Entry> lastDropped(ObjectId parent, String name) {
    for (Segment segment : lineage) {
      for (Entry tombstone :
          sql.list(
              "SELECT * FROM entries WHERE branch_id = ? AND parent_id = ? AND name = ? AND dropped = 1 AND from_commit <= ? ORDER BY from_commit DESC",
              CatalogSnapshot::readEntry,
              segment.branch(),
              parent.value(),
              name,
              segment.last())) {
        if (entry(tombstone.id()).equals(Optional.of(tombstone))) {
          return Optional.of(tombstone);
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public List<Entry> all() {
    Map<ObjectId, Entry> entries = new LinkedHashMap<>();
    for (Segment segment : lineage) {
      sql.list(
              "SELECT * FROM entries WHERE branch_id = ? AND until_commit > ? AND from_commit <= ?",
              CatalogSnapshot::readEntry,
              segment.branch(),
              segment.last(),
              segment.last())
          .forEach(entry -> entries.putIfAbsent(entry.id(), entry));
    }
    return entries.values().stream().filter(Entry::live).toList();
  }

  /** A page of a parent's live objects of one kind, in the order of their names' UTF-8 bytes. */
  public List<Entry> children(ObjectId parent, Entry.Kind kind, String afterName, int limit) {
    Comparator<String> order =
        Comparator.comparing(name -> name.getBytes(UTF_8), Arrays::compareUnsigned);
    return children(parent).stream()
        .filter(entry -> entry.kind() == kind && order.compare(entry.name(), afterName) > 0)
        .sorted(Comparator.comparing(Entry::name, order))
        .limit(limit)
        .toList();
  }

  @Override
  public List<Entry> dependents(ObjectId id) {
    return sql
        .list(
            "SELECT object_id, version FROM dependencies WHERE target_id = ?",
            row -> Map.entry(new ObjectId(row.getLong(1)), row.getString(2)),
            id.value())
        .stream()
        .flatMap(
            reader ->
                live(reader.getKey())
                    .filter(entry -> entry.version().equals(reader.getValue()))
                    .stream())
        .toList();
  }

  /** The commits that led here and changed the object, newest first. */
  public List<Revision> history(ObjectId id) {
    List<Revision> revisions = new ArrayList<>();
    for (Segment segment : lineage) {
      revisions.addAll(
          sql.list(
              """
              SELECT e.*, c.id, c.parent_id AS parent_commit, c.author, c.message, c.committed_at, b.name AS branch
              FROM entries e JOIN commits c ON c.id = e.from_commit JOIN branches b ON b.id = c.branch_id
              WHERE e.branch_id = ? AND e.object_id = ? AND e.from_commit <= ?
              ORDER BY e.from_commit DESC
              """,
              row ->
                  new Revision(
                      readCommit(row, "parent_commit"),
                      readEntry(row),
                      row.getLong("rows_added"),
                      row.getLong("rows_removed")),
              segment.branch(),
              id.value(),
              segment.last()));
    }
    return revisions;
  }

  /** The lake as it was at a time, going back from this commit. */
  public CatalogSnapshot asOf(Instant time) {
    long micros = Sql.micros(time);
    for (Segment segment : lineage) {
      long last = sql.number("SELECT committed_at FROM commits WHERE id = ?", segment.last());
      Optional<CommitId> found =
          sql.first(
              "SELECT id FROM commits WHERE branch_id = ? AND committed_at <= ? ORDER BY committed_at DESC LIMIT 1",
              row -> new CommitId(row.getLong(1)),
              segment.branch(),
              Math.min(micros, last));
      if (found.isPresent()) {
        return at(sql, found.get());
      }
    }
    Instant founded =
        Sql.instant(sql.number("SELECT committed_at FROM commits ORDER BY id LIMIT 1"));
    throw new TarnException(
            ErrorCode.UNKNOWN_VERSION, "the lake has no commit at or before %s", time)
        .withHint("Its first commit was at %s.", founded);
  }

  static Entry readEntry(ResultSet row) throws SQLException {
    return new Entry(
        new ObjectId(row.getLong("object_id")),
        Entry.Kind.valueOf(row.getString("kind")),
        new ObjectId(row.getLong("parent_id")),
        row.getString("name"),
        row.getString("version"),
        row.getInt("dropped") != 0);
  }

  static Commit readCommit(ResultSet row, String parentColumn) throws SQLException {
    return new Commit(
        new CommitId(row.getLong("id")),
        row.getString("branch"),
        Sql.optionalLong(row, parentColumn).stream().mapToObj(CommitId::new).findFirst(),
        row.getString("author"),
        row.getString("message"),
        Sql.instant(row.getLong("committed_at")));
  }
}
