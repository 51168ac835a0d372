package dev.tarn.catalog;

import dev.tarn.common.TarnException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Lets a commit that keeps losing to other nodes have some objects to its own node for a moment.
 * Their commits are rejected as stale meanwhile, and try again. Else a stream of small appends
 * would shut out every change that takes longer to prepare. Nothing that is correct depends on a
 * turn.
 */
public final class Turns {
  private static final int LOSSES = 3;

  /** It is a time-out, and follows the machine's clock. */
  private static final long LENGTH_MICROS = 2_000_000;

  private final Database database;
  private final String node = UUID.randomUUID().toString();

  Turns(Database database) {
    this.database = database;
  }

  /** Runs another try at a commit, in a turn if it has lost often and no other node has one. */
  public <T> T after(
      int losses, BranchId branch, Collection<ObjectId> objects, Supplier<T> attempt) {
    if (losses < LOSSES || objects.isEmpty() || !take(branch, objects)) {
      return attempt.get();
    }
    try {
      return attempt.get();
    } finally {
      giveUp(branch, objects);
    }
  }

  private boolean take(BranchId branch, Collection<ObjectId> objects) {
    return database.write(
        sql -> {
          long now = Sql.micros(Instant.now());
          sql.defer(
              "DELETE FROM turns WHERE ends_at <= ? OR ends_at > ?", now, now + 2 * LENGTH_MICROS);
          if (!Collections.disjoint(ofOthers(sql, branch), objects)) {
            return false;
          }
          for (ObjectId object : Set.copyOf(objects)) {
            sql.appendOr(
                "ON CONFLICT (branch_id, object_id) DO UPDATE SET node = excluded.node, ends_at = excluded.ends_at",
                "turns",
                branch.value(),
                object.value(),
                node,
                now + LENGTH_MICROS);
          }
          return true;
        });
  }

  private void giveUp(BranchId branch, Collection<ObjectId> objects) {
    try {
      database.write(
          sql -> {
            objects.forEach(
                object ->
                    sql.defer(
                        "DELETE FROM turns WHERE branch_id = ? AND object_id = ? AND node = ?",
                        branch.value(),
                        object.value(),
                        node));
            return true;
          });
    } catch (TarnException unreachable) {
      // The turn ends by itself, and the commit's outcome must not be lost over it.
    }
  }

  /**
   * The objects for which another node has a turn. One that ends far ahead is of a clock that is
   * wrong.
   */
  List<ObjectId> ofOthers(Sql sql, BranchId branch) {
    long now = Sql.micros(Instant.now());
    return sql.list(
        "SELECT object_id FROM turns WHERE branch_id = ? AND node <> ? AND ends_at > ? AND ends_at <= ?",
        row -> new ObjectId(row.getLong(1)),
        branch.value(),
        node,
        now,
        now + 2 * LENGTH_MICROS);
  }
}
