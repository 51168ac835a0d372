package dev.tarn.table.merge;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.ThreeWay;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * All that a merge would do to a target, or all that stands in its way. Planning writes nothing.
 */
public final class Merge {
  private final List<Step> steps = new ArrayList<>();
  private final List<MergeConflict> conflicts = new ArrayList<>();
  private final List<Entry> settled = new ArrayList<>();
  private final List<Entry> spared = new ArrayList<>();

  /**
   * How to merge.
   *
   * @param undoes whether it is a revert, in which a column goes only if the target has written
   *     nothing to it, and comes back in its place
   * @param exactly the tables of which a step must name no row that the source only wrote again as
   *     it was
   * @param spares the tables that stay as the target has them, and so do their schemas
   */
  public record Options(
      Optional<Keep> keep, boolean undoes, Predicate<Entry> exactly, Predicate<ObjectId> spares) {}

  /** Merges each object by itself. One that {@code restores} takes tables whole. */
  Merge(
      Workspace workspace,
      ThreeWay<Side> sides,
      Collection<ObjectId> objects,
      Options options,
      boolean restores) {
    ObjectMerge merge = new ObjectMerge(workspace, options, restores, conflicts::add, settled::add);
    for (ObjectId object : objects) {
      workspace.cancellation().check();
      ThreeWay<Optional<Version>> versions = sides.map(side -> side.version(object));
      if (versions.target().isEmpty() || !options.spares().test(object)) {
        merge.step(versions).ifPresent(steps::add);
      } else if (merge.isChangedBySource(versions)) {
        spared.add(versions.target().get().entry());
      }
      workspace.forget();
    }
    Set<ObjectId> needed = spared.stream().map(Entry::parent).collect(toSet());
    steps.removeIf(step -> step.after().dropped() && needed.contains(step.after().id()));
  }

  void checkStructure(ThreeWay<Side> sides) {
    conflicts.addAll(Structure.conflicts(sides, steps));
  }

  public List<MergeConflict> conflicts() {
    return List.copyOf(conflicts);
  }

  /**
   * The target's tables in which a conflict of rows was settled, whether or not that changes them.
   */
  public List<Entry> settled() {
    return List.copyOf(settled);
  }

  /** The target's tables that the source would have changed, but for {@link Options#spares}. */
  public List<Entry> spared() {
    return List.copyOf(spared);
  }

  public List<Step> steps() {
    return List.copyOf(steps);
  }

  /** Makes the steps in the transaction that was its target, which has not changed since. */
  public void applyTo(Transaction transaction) {
    if (!conflicts.isEmpty()) {
      throw new IllegalStateException("the merge has conflicts");
    }
    steps.forEach(step -> step.applyTo(transaction));
  }
}
