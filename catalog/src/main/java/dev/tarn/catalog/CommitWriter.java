package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The one commit path: checks a request against its branch's head, and publishes it. */
final class CommitWriter {
  private static final long FOREVER = Long.MAX_VALUE;

  private final Database database;
  private final Clock clock;

  CommitWriter(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  CommitOutcome commit(CommitRequest request) {
    try {
      return database.writeOrDoubt(sql -> publish(sql, request));
    } catch (Database.DoubtfulCommit doubt) {
      return settle(request.operation(), TarnException.of(doubt));
    } catch (TarnException beforeTheLastStep) {
      return rejected(new Conflict.Aborted(beforeTheLastStep));
    }
  }

  /**
   * Finds out how a doubtful commit ended. Not seeing its row proves nothing, as it may still be on
   * its way. Taking its key for an abort does: then it can never be applied.
   */
  private CommitOutcome settle(OperationId operation, TarnException cause) {
    try {
      return database.write(
          sql -> {
            sql.update(
                "INSERT INTO operations VALUES (?, NULL) ON CONFLICT DO NOTHING",
                operation.value().toString());
            return outcomeOf(sql, operation, () -> cause).orElseThrow();
          });
    } catch (TarnException stillFailing) {
      return new CommitOutcome.Unknown(operation, cause);
    }
  }

  private CommitOutcome publish(Sql sql, CommitRequest request) {
    lockCounter(sql);
    Optional<CommitOutcome> earlier =
        outcomeOf(
            sql,
            request.operation(),
            () -> new TarnException(ErrorCode.WRONG_STATE, "the commit has already been given up"));
    if (earlier.isPresent()) {
      return earlier.get();
    }
    Optional<CommitId> head =
        sql.first(
            "SELECT commit_id FROM refs WHERE branch_id = ?",
            row -> new CommitId(row.getLong(1)),
            request.branch().value());
    if (head.isEmpty()) {
      return rejected(new Conflict.BranchGone());
    }
    List<Conflict> conflicts =
        conflicts(sql, CatalogSnapshot.at(sql, head.get()), request.changes());
    request.attachments().forEach(attachment -> attachment.check(sql).ifPresent(conflicts::add));
    return conflicts.isEmpty()
        ? new CommitOutcome.Applied(insertCommit(sql, head.get(), request))
        : new CommitOutcome.Rejected(conflicts);
  }

  static void lockCounter(Sql sql) {
    sql.update("UPDATE counter SET last_commit = last_commit");
  }

  private static Optional<CommitOutcome> outcomeOf(
      Sql sql, OperationId operation, Supplier<TarnException> whyAborted) {
    return sql.first(
            "SELECT commit_id FROM operations WHERE id = ?",
            row -> Sql.optionalLong(row, "commit_id"),
            operation.value().toString())
        .map(
            commit ->
                commit.isPresent()
                    ? new CommitOutcome.Applied(new CommitId(commit.getAsLong()))
                    : rejected(new Conflict.Aborted(whyAborted.get())));
  }

  private static List<Conflict> conflicts(Sql sql, Namespace head, List<Change> changes) {
    Map<ObjectId, Entry> changed = new HashMap<>();
    Map<ObjectId, Set<ObjectId>> reads = new HashMap<>();
    for (Change change : changes) {
      changed.put(change.after().id(), change.after());
      reads.put(change.after().id(), change.reads());
    }
    Namespace after = new Overlay(head, changed, reads);
    Set<List<Object>> names = new HashSet<>();
    List<Conflict> conflicts = new ArrayList<>();
    for (Change change : changes) {
      Entry entry = change.after();
      if (!head.entry(entry.id()).equals(change.before()) || idsTaken(sql, change)) {
        conflicts.add(new Conflict.Stale(entry));
      } else if (entry.dropped()) {
        List<Entry> dependents =
            entry.kind() == Entry.Kind.SCHEMA
                ? after.children(entry.id())
                : after.dependents(entry.id());
        dependents.forEach(dependent -> conflicts.add(new Conflict.StillNeeded(entry, dependent)));
      } else if (!names.add(List.of(entry.parent(), entry.name()))
          || head.find(entry.parent(), entry.name())
              .filter(holder -> !changed.containsKey(holder.id()))
              .isPresent()) {
        conflicts.add(new Conflict.NameTaken(entry));
      } else if (Stream.concat(Stream.of(entry.parent()), change.reads().stream())
          .anyMatch(needed -> !needed.equals(ObjectId.ROOT) && after.live(needed).isEmpty())) {
        conflicts.add(new Conflict.Orphaned(entry));
      }
    }
    return conflicts;
  }

  private static boolean idsTaken(Sql sql, Change change) {
    if (change.allotment().isEmpty()) {
      return false;
    }
    Marks now = marksOf(sql, change.after().id());
    return change.allotment().fieldIdsTaken(now) || change.allotment().rowIdsTaken(now);
  }

  static Marks marksOf(Sql sql, ObjectId table) {
    return sql.first(
            "SELECT last_column_id, last_partition_id, next_row_id FROM marks WHERE object_id = ?",
            row -> new Marks(row.getInt(1), row.getInt(2), row.getLong(3)),
            table.value())
        .orElse(Marks.NONE);
  }

  private CommitId insertCommit(Sql sql, CommitId parent, CommitRequest request) {
    // Times rise with ids even if the clock steps back, so a time names exactly one commit.
    long time =
        Math.max(Sql.micros(clock.instant()), sql.number("SELECT last_time FROM counter") + 1);
    CommitId id =
        new CommitId(
            sql.number(
                "UPDATE counter SET last_commit = last_commit + 1, last_time = ? RETURNING last_commit",
                time));
    long branch = request.branch().value();
    sql.update(
        "INSERT INTO operations VALUES (?, ?)", request.operation().value().toString(), id.value());
    sql.update(
        "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?)",
        id.value(),
        branch,
        parent.value(),
        request.author(),
        request.message(),
        time);
    sql.update("UPDATE refs SET commit_id = ? WHERE branch_id = ?", id.value(), branch);
    for (Change change : request.changes()) {
      insertEntry(sql, request.branch(), id, change);
      raiseMarks(sql, change);
    }
    request
        .documents()
        .forEach(
            (location, content) ->
                sql.update(
                    "INSERT INTO documents VALUES (?, ?) ON CONFLICT DO NOTHING",
                    location,
                    content));
    request.attachments().forEach(attachment -> attachment.write(sql, id));
    return id;
  }

  static void insertEntry(Sql sql, BranchId branch, CommitId commit, Change change) {
    Entry entry = change.after();
    long object = entry.id().value();
    sql.update(
        """
        UPDATE entries SET until_commit = ?
        WHERE branch_id = ? AND object_id = ?
          AND from_commit = (SELECT max(from_commit) FROM entries WHERE branch_id = ? AND object_id = ?)
        """,
        commit.value(),
        branch.value(),
        object,
        branch.value(),
        object);
    sql.update(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        branch.value(),
        object,
        commit.value(),
        FOREVER,
        entry.kind().name(),
        entry.parent().value(),
        entry.name(),
        entry.version(),
        entry.dropped() ? 1 : 0,
        change.rowsAdded(),
        change.rowsRemoved());
    for (ObjectId target : change.reads()) {
      sql.update(
          "INSERT INTO dependencies VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
          target.value(),
          object,
          entry.version());
    }
  }

  private static void raiseMarks(Sql sql, Change change) {
    if (!change.allotment().isEmpty()) {
      Marks marks = marksOf(sql, change.after().id()).max(change.allotment().to());
      sql.update(
          """
          INSERT INTO marks VALUES (?, ?, ?, ?) ON CONFLICT (object_id) DO UPDATE
          SET last_column_id = excluded.last_column_id, last_partition_id = excluded.last_partition_id,
            next_row_id = excluded.next_row_id
          """,
          change.after().id().value(),
          marks.lastColumnId(),
          marks.lastPartitionId(),
          marks.nextRowId());
    }
  }

  private static CommitOutcome rejected(Conflict conflict) {
    return new CommitOutcome.Rejected(List.of(conflict));
  }
}
