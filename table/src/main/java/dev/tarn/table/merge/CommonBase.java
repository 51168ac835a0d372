package dev.tarn.table.merge;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.History;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.ThreeWay;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Makes the lake that holds all that two sides share. Mostly that is a commit. After crosswise
 * merges, picks or reverts it is a merge of several, which is made in a transaction that never
 * commits.
 *
 * @param sides the commits whose forks are known to be kept
 * @param used learns of each base that is no such fork
 */
record CommonBase(
    Workspace workspace, List<CatalogSnapshot> sides, Consumer<CatalogSnapshot> used) {
  Side of(Divergence divergence) {
    List<Point> bases = divergence.bases();
    List<Link> picks = ancestry().sharedChanges(divergence);
    CatalogSnapshot first = snapshot(bases.get(0));
    if (bases.size() == 1 && picks.isEmpty()) {
      return side(first);
    }
    Transaction base = workspace.imagine(first);
    for (int i = 1; i < bases.size(); i++) {
      Divergence inner = ancestry().compare(List.of(bases.get(i)), bases.subList(0, i));
      Merge merge =
          merge(
              of(inner),
              snapshot(bases.get(i)),
              base,
              ancestry().touched(inner.ahead()),
              Optional.empty());
      // A base may hold duplicates, as any version may.
      if (!hasOnly(merge, MergeConflict.Kind.DUPLICATE_KEY)) {
        throw crosswise(bases);
      }
      merge.steps().forEach(step -> step.applyTo(base));
    }
    picks.forEach(pick -> apply(pick, base));
    return Side.of(base);
  }

  /**
   * The base gets all of the change, even where it lacks the rows that this replaced. A side that
   * settled those otherwise has thereby changed them.
   */
  private void apply(Link link, Transaction base) {
    CatalogSnapshot parent =
        retained(() -> history().at(workspace.reading(), new CommitId(link.otherParent())));
    CatalogSnapshot commit = retained(() -> history().at(workspace.reading(), link.other().id()));
    boolean picks = link.kind() == Link.Kind.PICK;
    for (ObjectId object : ancestry().changedBy(link.other())) {
      Merge merge =
          merge(
              side(picks ? parent : commit),
              picks ? commit : parent,
              base,
              List.of(object),
              Optional.of(Keep.SOURCE));
      if (hasOnly(merge, MergeConflict.Kind.DUPLICATE_KEY, MergeConflict.Kind.ROW)) {
        merge.steps().forEach(step -> step.applyTo(base));
      }
    }
  }

  private Merge merge(
      Side base,
      CatalogSnapshot source,
      Transaction target,
      Collection<ObjectId> objects,
      Optional<Keep> keep) {
    return new Merge(
        workspace,
        new ThreeWay<>(base, side(source), Side.of(target)),
        objects,
        new Merge.Options(keep, false, table -> true, table -> false),
        false);
  }

  private static boolean hasOnly(Merge merge, MergeConflict.Kind... kinds) {
    return merge.conflicts().stream().map(MergeConflict::kind).allMatch(Set.of(kinds)::contains);
  }

  private static TarnException crosswise(List<Point> bases) {
    return new TarnException(
            ErrorCode.WRONG_STATE,
            "the branches have no single base: each has merged commits %s, which conflict with each other",
            bases.stream().map(base -> String.valueOf(base.commit())).collect(joining(" and ")))
        .withHint(
            "Make a new branch from the target, and CHERRY PICK the source's later commits into it.");
  }

  private CatalogSnapshot snapshot(Point point) {
    CatalogSnapshot base = retained(() -> history().base(workspace.reading(), point, sides));
    if (sides.stream().noneMatch(side -> side.isForkedAt(point.branch(), point.commit()))) {
      used.accept(base);
    }
    return base;
  }

  private static CatalogSnapshot retained(Supplier<CatalogSnapshot> lookup) {
    try {
      return lookup.get();
    } catch (TarnException failure) {
      throw failure.code() != ErrorCode.VERSION_EXPIRED
          ? failure
          : new TarnException(
                  ErrorCode.VERSION_EXPIRED,
                  "the two sides' common base is gone: %s",
                  failure.getMessage())
              .withHint("A base is kept for the heads of branches and for tags. Name one of those.")
              .causedBy(failure);
    }
  }

  private Side side(CatalogSnapshot snapshot) {
    return Side.of(workspace.warehouse(), snapshot);
  }

  private Ancestry ancestry() {
    return workspace.catalog().ancestry();
  }

  private History history() {
    return workspace.catalog().history();
  }
}
