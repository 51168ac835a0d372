package dev.tarn.catalog.ancestry;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Paints the ancestors of two sides, newest first, until only common ones are left. Ids rise from
 * parent to child, and a branch is a line, so it stops only at merges and forks. Its cost follows
 * those since the sides parted.
 */
final class Walk {
  private static final int SOURCE = 1;
  private static final int TARGET = 2;
  private static final int BOTH = SOURCE | TARGET;

  /** Reached through a commit that both sides have. */
  private static final int BELOW = BOTH | 4;

  private final Sql sql;
  private final PriorityQueue<Step> steps =
      new PriorityQueue<>(
          Comparator.comparingLong(Step::commit).reversed().thenComparing(Step::phase));
  private final Map<Point, Integer> arriving = new HashMap<>();
  private final Map<BranchId, Integer> paint = new HashMap<>();

  /** The branches that only one side has reached so far, and at which commit it did. */
  private final Map<BranchId, Long> oneSided = new HashMap<>();

  private final Set<Point> awaited = new HashSet<>();
  private final Divergence found =
      new Divergence(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

  /** A commit gets all its paint before it is judged, and is judged before it hands any on. */
  private enum Phase {
    FORK,
    VISIT,
    MERGE
  }

  private record Step(long commit, Phase phase, Runnable action) {}

  private Walk(Sql sql) {
    this.sql = sql;
  }

  static Divergence of(Sql sql, List<Point> sources, List<Point> targets) {
    Walk walk = new Walk(sql);
    sources.forEach(point -> walk.reach(point, SOURCE));
    targets.forEach(point -> walk.reach(point, TARGET));
    while (!walk.oneSided.isEmpty() || !walk.awaited.isEmpty()) {
      walk.steps.remove().action().run();
    }
    return walk.found;
  }

  /** A commit and all its ancestors. */
  static List<Stretch> whole(Sql sql, Point head) {
    Walk walk = new Walk(sql);
    walk.reach(head, SOURCE);
    while (!walk.steps.isEmpty()) {
      walk.steps.remove().action().run();
    }
    // The first branch has no fork at which to end.
    List.copyOf(walk.oneSided.keySet()).forEach(branch -> walk.endStretch(branch, 0));
    return walk.found.ahead();
  }

  private void reach(Point point, int colour) {
    if (!arriving.containsKey(point)) {
      steps.add(new Step(point.commit(), Phase.VISIT, () -> visit(point)));
    }
    arriving.merge(point, colour, (one, other) -> one | other);
    if (colour != BELOW) {
      awaited.add(point);
    }
  }

  private void visit(Point point) {
    BranchId branch = point.branch();
    int before = paint.getOrDefault(branch, 0);
    int colour = before | requireNonNull(arriving.remove(point));
    awaited.remove(point);
    if (colour == BOTH) {
      found.bases().add(point);
    }
    if ((colour & BOTH) == BOTH) {
      endStretch(branch, point.commit());
      paint.put(branch, BELOW);
    } else {
      oneSided.putIfAbsent(branch, point.commit());
      paint.put(branch, colour);
    }
    if (before == 0) {
      steps.add(new Step(point.commit(), Phase.MERGE, () -> descend(branch, point.commit())));
    }
  }

  private void endStretch(BranchId branch, long after) {
    Long last = oneSided.remove(branch);
    if (last != null && last > after) {
      (paintOf(branch) == SOURCE ? found.ahead() : found.behind())
          .add(new Stretch(branch, after, last));
    }
  }

  private int paintOf(BranchId branch) {
    return requireNonNull(paint.get(branch));
  }

  /** Queues the branch's latest merge up to a commit, or else its fork. */
  private void descend(BranchId branch, long from) {
    Optional<Link.Stored> merge =
        sql.first(
            "SELECT * FROM links WHERE branch_id = ? AND kind = 'MERGE' AND commit_id <= ? ORDER BY commit_id DESC LIMIT 1",
            Link.Stored::read,
            branch.value(),
            from);
    if (merge.isPresent()) {
      long commit = merge.get().commit().commit();
      steps.add(
          new Step(
              commit,
              Phase.MERGE,
              () -> {
                reach(merge.get().link().other(), paintOf(branch));
                descend(branch, commit - 1);
              }));
      return;
    }
    sql.first(
            "SELECT branch_id, id FROM commits WHERE id = (SELECT fork_commit FROM branches WHERE id = ?)",
            row -> new Point(new BranchId(row.getLong(1)), row.getLong(2)),
            branch.value())
        .ifPresent(
            fork ->
                steps.add(
                    new Step(
                        fork.commit(),
                        Phase.FORK,
                        () -> {
                          reach(fork, paintOf(branch));
                          endStretch(branch, 0);
                        })));
  }
}
