package dev.tarn.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.tarn.catalog.Lineage.Segment;
import dev.tarn.catalog.store.Step;
import dev.tarn.common.TarnException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The rows that a group of commits turns on. They are read in the round trip that takes the lock,
 * and kept current here as commits are recorded, so a new version of a table needs no other read.
 */
final class Ledger {
  private final Transaction sql;
  private final Map<String, OptionalLong> operations = new HashMap<>();
  private final Map<BranchId, Lineage> lineages = new HashMap<>();
  private final Map<BranchId, Long> heads = new HashMap<>();
  private final Map<Place, Optional<Entry>> entries = new HashMap<>();
  private final Map<ObjectId, Marks> marks = new HashMap<>();
  private final Map<BranchId, Advance> moved = new HashMap<>();
  private final Set<BranchId> protectedBranches = new HashSet<>();
  private final Set<ObjectId> raised = new HashSet<>();
  private final Set<List<String>> claimed = new HashSet<>();
  private final Map<Place, Long> chores = new HashMap<>();
  private long lastCommit;
  private long lastTime;
  private long lastTurnEnds;
  private long lastErasure;

  private record Place(Segment segment, ObjectId object) {}

  private Ledger(Transaction sql) {
    this.sql = sql;
  }

  static Ledger read(Transaction sql, Snapshots snapshots, List<CommitRequest> requests) {
    Ledger ledger = new Ledger(sql);
    sql.ask(
        "SELECT last_commit, last_time, (SELECT max(ends_at) FROM turns), last_erasure FROM counter",
        row -> {
          ledger.lastCommit = row.getLong(1);
          ledger.lastTime = row.getLong(2);
          ledger.lastTurnEnds = row.getLong(3);
          ledger.lastErasure = row.getLong(4);
        });
    ledger.askOperations(requests.stream().map(request -> key(request.operation())).toList());
    for (BranchId branch : requests.stream().map(CommitRequest::branch).distinct().toList()) {
      snapshots.headOf(sql, branch).ifPresent(lineage -> ledger.askHead(branch, lineage));
    }
    for (CommitRequest request : requests) {
      for (Change change : request.changes()) {
        ledger.askEntry(request.branch(), change.after().id());
        change.needs().forEach(needed -> ledger.askEntry(request.branch(), needed));
      }
    }
    requests.stream()
        .flatMap(request -> request.changes().stream())
        .filter(change -> !change.allotment().isEmpty())
        .forEach(change -> ledger.askMarks(change.after().id()));
    claims(requests.stream())
        .collect(groupingBy(Attachment.Claim::table, mapping(Attachment.Claim::id, toList())))
        .forEach(
            (table, ids) ->
                ledger.askAmong(
                    "id",
                    table,
                    ids,
                    row -> ledger.claimed.add(List.of(table, row.getString("id")))));
    sql.flush();
    return ledger;
  }

  private static Stream<Attachment.Claim> claims(Stream<CommitRequest> requests) {
    return requests
        .flatMap(request -> request.attachments().stream())
        .flatMap(attachment -> attachment.claim().stream());
  }

  private void askAmong(String columns, String table, List<String> ids, Step.Rows rows) {
    sql.ask(
        "SELECT "
            + columns
            + " FROM "
            + table
            + " WHERE id IN (?"
            + ", ?".repeat(ids.size() - 1)
            + ")",
        rows,
        ids.toArray());
  }

  /** The conflicts of a request's claims with rows that exist. */
  List<Conflict> takenClaims(CommitRequest request) {
    return claims(Stream.of(request))
        .filter(claim -> claimed.contains(List.of(claim.table(), claim.id())))
        .map(claim -> claim.ifTaken().get())
        .toList();
  }

  private void askOperations(List<String> ids) {
    askAmong(
        "id, commit_id",
        "operations",
        ids,
        row -> operations.put(row.getString("id"), Sql.optionalLong(row, "commit_id")));
  }

  private void askHead(BranchId branch, Lineage lineage) {
    lineages.put(branch, lineage);
    sql.ask(
        "SELECT commit_id, protected FROM refs WHERE branch_id = ?",
        row -> {
          heads.put(branch, row.getLong(1));
          if (row.getInt(2) != 0) {
            protectedBranches.add(branch);
          }
        },
        branch.value());
  }

  private void askEntry(BranchId branch, ObjectId object) {
    for (Segment segment : segments(branch)) {
      Place place = new Place(segment, object);
      if (entries.putIfAbsent(place, Optional.empty()) == null) {
        sql.ask(
            StoredNamespace.LATEST_ENTRY,
            row -> entries.put(place, Optional.of(StoredNamespace.readEntry(row))),
            segment.branch().value(),
            object.value(),
            segment.last());
      }
    }
  }

  private void askMarks(ObjectId table) {
    if (marks.putIfAbsent(table, Marks.NONE) == null) {
      sql.ask(Marks.QUERY, row -> marks.put(table, Marks.read(row)), table.value());
    }
  }

  private List<Segment> segments(BranchId branch) {
    Lineage lineage = lineages.get(branch);
    return lineage == null ? List.of() : lineage.segments();
  }

  /** How an operation ended, if it has. */
  Optional<CommitOutcome> outcome(OperationId operation, Supplier<TarnException> whyAborted) {
    return Optional.ofNullable(operations.get(key(operation)))
        .map(
            commit ->
                commit.isPresent()
                    ? new CommitOutcome.Applied(new CommitId(commit.getAsLong()))
                    : new CommitOutcome.Rejected(List.of(new Conflict.Aborted(whyAborted.get()))));
  }

  void abortUnlessEnded(OperationId operation) {
    if (operations.putIfAbsent(key(operation), OptionalLong.empty()) == null) {
      sql.append("operations", key(operation), null);
    }
  }

  private static String key(OperationId operation) {
    return operation.value().toString();
  }

  boolean hasTurns() {
    return lastTurnEnds > 0 && lastTurnEnds > Sql.micros(Instant.now());
  }

  boolean exists(BranchId branch) {
    return heads.containsKey(branch);
  }

  BranchHead headOf(BranchId branch) {
    return new BranchHead(
        branch,
        new CommitId(requireNonNull(heads.get(branch))),
        protectedBranches.contains(branch),
        lastErasure);
  }

  /**
   * The whole of a branch's head, with the commits recorded so far. Each lookup is a round trip.
   */
  StoredNamespace head(BranchId branch) {
    return new StoredNamespace(sql, new Lineage(segments(branch)));
  }

  /** The entry at a branch's head of an object that a request changes or needs. */
  Optional<Entry> entry(BranchId branch, ObjectId object) {
    return segments(branch).stream()
        .flatMap(segment -> requireNonNull(entries.get(new Place(segment, object))).stream())
        .findFirst();
  }

  Marks marks(ObjectId table) {
    return requireNonNull(marks.get(table));
  }

  CommitId record(CommitRequest request, Instant now) {
    BranchId branch = request.branch();
    long id = ++lastCommit;
    // Times rise with ids even if the clock steps back, so a time names exactly one commit.
    lastTime = Math.max(Sql.micros(now), lastTime + 1);
    operations.put(key(request.operation()), OptionalLong.of(id));
    sql.append("operations", key(request.operation()), id);
    long parent = requireNonNull(heads.put(branch, id));
    sql.append(
        "commits",
        id,
        branch.value(),
        parent,
        request.author(),
        storable(request.message()),
        lastTime,
        null,
        null,
        request.changes().size());
    if (request.isUpkeep()) {
      sql.defer(
          "UPDATE commits SET last_change = coalesce((SELECT p.last_change FROM commits p WHERE p.id = ?), ?) WHERE id = ?",
          parent,
          parent,
          id);
    }
    moved.merge(
        branch,
        new Advance(branch, new CommitId(parent), new CommitId(id), new HashMap<>()),
        Advance::onTo);
    claims(Stream.of(request)).forEach(claim -> claimed.add(List.of(claim.table(), claim.id())));
    // Every name is given up before any is taken, so that two objects can swap theirs.
    request.changes().forEach(change -> release(branch, id, change));
    request.changes().forEach(change -> record(branch, id, change));
    return new CommitId(id);
  }

  /** A message only describes, so an odd character in it is no reason to refuse the commit. */
  static String storable(String message) {
    StringBuilder text = new StringBuilder();
    message
        .codePoints()
        .forEach(point -> text.appendCodePoint(Step.isStorable(point) ? point : 0xFFFD));
    return text.toString();
  }

  private void release(BranchId branch, long commit, Change change) {
    if (!change.keepsName()) {
      ownEntry(branch, change)
          .filter(Entry::live)
          .ifPresent(
              entry ->
                  sql.defer(
                      "UPDATE names SET until_commit = ? WHERE branch_id = ? AND parent_id = ? AND kind = ? AND name = ? AND until_commit IS NULL",
                      commit,
                      branch.value(),
                      entry.parent().value(),
                      entry.kind().name(),
                      entry.name()));
    }
  }

  private void record(BranchId branch, long commit, Change change) {
    Optional<Entry> now = entry(branch, change.after().id());
    Entry entry = change.after().withTail(extendTail(commit, change, now));
    appendEntry(sql, branch, commit, change, entry);
    if (entry.kind() == Entry.Kind.TABLE
        && entry.live()
        && ownEntry(branch, change).filter(old -> onlyGrows(old, entry)).isEmpty()) {
      chores.put(ownPlace(branch, change), commit);
    }
    if (entry.live() && (!change.keepsName() || ownEntry(branch, change).isEmpty())) {
      appendName(sql, branch, commit, entry);
    }
    entries.put(ownPlace(branch, change), Optional.of(entry));
    requireNonNull(moved.get(branch)).changed().put(entry.id(), entry);
    for (ObjectId target : change.reads()) {
      sql.appendIfAbsent("dependencies", target.value(), entry.id().value(), entry.version());
    }
    if (!change.allotment().isEmpty()) {
      marks.merge(entry.id(), change.allotment().to(), Marks::max);
      raised.add(entry.id());
    }
  }

  private TailRef extendTail(long commit, Change change, Optional<Entry> now) {
    Instant time = Sql.instant(lastTime);
    TailRef tail = change.tailOver(now, time);
    if (change.tail().piece().isEmpty()) {
      return tail;
    }
    TailChange.Addition piece = change.tail().piece().get();
    sql.append("tails", change.after().id().value(), commit, tail.last(), piece.content().array());
    return tail.with(piece, commit, time);
  }

  /** Upkeep knows of a tail from its first piece, so the others cost no further write. */
  private static boolean onlyGrows(Entry old, Entry entry) {
    return !old.tail().isEmpty() && old.withTail(entry.tail()).equals(entry);
  }

  /** The object's entry, unless the branch only inherits it. */
  private Optional<Entry> ownEntry(BranchId branch, Change change) {
    return requireNonNull(entries.get(ownPlace(branch, change)));
  }

  private static Place ownPlace(BranchId branch, Change change) {
    return new Place(new Segment(branch, Lineage.HEAD), change.after().id());
  }

  static void appendEntry(Sql sql, BranchId branch, long commit, Change change, Entry entry) {
    sql.append(
        "entries",
        branch.value(),
        entry.id().value(),
        commit,
        entry.kind().name(),
        entry.parent().value(),
        entry.name(),
        entry.version(),
        entry.dropped() ? 1 : 0,
        change.rowsAdded(),
        change.rowsRemoved(),
        change.effect().name(),
        entry.tail().text());
  }

  static void appendName(Sql sql, BranchId branch, long commit, Entry entry) {
    sql.append(
        "names",
        entry.parent().value(),
        branch.value(),
        entry.name(),
        commit,
        null,
        entry.kind().name(),
        entry.id().value());
  }

  Collection<Advance> advances() {
    return moved.values();
  }

  /** Writes, once, the rows that several of the commits may have changed. */
  void writeBack() {
    for (ObjectId table : raised) {
      Marks now = marks(table);
      sql.appendOr(
          """
          ON CONFLICT (object_id) DO UPDATE SET last_column_id = excluded.last_column_id,
            last_partition_id = excluded.last_partition_id, next_row_id = excluded.next_row_id
          """,
          "marks",
          table.value(),
          now.lastColumnId(),
          now.lastPartitionId(),
          now.nextRowId());
    }
    chores.forEach(
        (place, commit) ->
            Chores.note(
                sql,
                place.segment().branch(),
                place.object(),
                new CommitId(commit),
                Sql.instant(lastTime)));
    for (BranchId branch : moved.keySet()) {
      sql.defer(
          "UPDATE refs SET commit_id = ? WHERE branch_id = ?", heads.get(branch), branch.value());
    }
    if (!moved.isEmpty()) {
      sql.defer("UPDATE counter SET last_commit = ?, last_time = ?", lastCommit, lastTime);
    }
  }
}
