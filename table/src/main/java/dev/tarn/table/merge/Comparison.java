package dev.tarn.table.merge;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import dev.tarn.table.schema.ThreeWay;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A base and a source, and the objects in which they may differ. It holds while its workspace is
 * open.
 */
public final class Comparison {
  private final Workspace workspace;
  private final Optional<Side> base;
  private final List<CatalogSnapshot> bases = new ArrayList<>();
  private final Side source;
  private final Collection<ObjectId> objects;

  /** Without a base, the target is its own. */
  private Comparison(
      Workspace workspace,
      Optional<Side> base,
      CatalogSnapshot source,
      Collection<ObjectId> objects) {
    this.workspace = workspace;
    this.base = base;
    this.source = Side.of(workspace.warehouse(), source);
    this.objects = objects;
  }

  /**
   * What a source would bring to a target, unless it has no commit to bring. No table of either has
   * expired.
   */
  public static Optional<Comparison> ofBranches(
      Workspace workspace, CatalogSnapshot source, CatalogSnapshot target) {
    Ancestry ancestry = workspace.catalog().ancestry();
    Divergence divergence = ancestry.compare(Point.of(source), Point.of(target));
    if (!ancestry.hasChanges(divergence.ahead())) {
      return Optional.empty();
    }
    List<CatalogSnapshot> used = new ArrayList<>();
    Side base = new CommonBase(workspace, List.of(source, target), used::add).of(divergence);
    Comparison comparison =
        new Comparison(workspace, Optional.of(base), source, ancestry.touched(divergence.ahead()));
    comparison.bases.addAll(used);
    return Optional.of(comparison);
  }

  /**
   * The earlier merges' commits that its base is made of. Clean-up may let them go while a merge
   * runs, and yet that merge may make them a base again, so it keeps them too.
   */
  public List<CatalogSnapshot> bases() {
    return List.copyOf(bases);
  }

  /** What leads from one commit to another in these objects. */
  public static Comparison of(
      Workspace workspace, CatalogSnapshot from, CatalogSnapshot to, Collection<ObjectId> objects) {
    return new Comparison(
        workspace, Optional.of(Side.of(workspace.warehouse(), from)), to, objects);
  }

  /** What makes a transaction's lake that of a version. No table of that has expired. */
  public static Comparison restoring(
      Workspace workspace, CatalogSnapshot version, Transaction target) {
    Ancestry ancestry = workspace.catalog().ancestry();
    List<Stretch> apart = new ArrayList<>(version.lineAfter(target.snapshot()));
    apart.addAll(target.snapshot().lineAfter(version));
    Set<ObjectId> objects = ancestry.touched(apart);
    target.changedSince(Optional.empty()).stream()
        .filter(entry -> !entry.parent().equals(TemporaryObjects.SCHEMA) && !entry.isInternal())
        .forEach(entry -> objects.add(entry.id()));
    return new Comparison(workspace, Optional.empty(), version, objects);
  }

  /** Plans to apply it to a transaction's lake. */
  public Merge into(Transaction transaction, Merge.Options options) {
    Side target = Side.of(transaction);
    ThreeWay<Side> sides = new ThreeWay<>(base.orElse(target), source, target);
    Merge merge = new Merge(workspace, sides, objects, options, base.isEmpty());
    merge.checkStructure(sides);
    return merge;
  }

  /** The objects that may differ, each as the base and the source have it. No rows are read yet. */
  public List<ObjectDifference> differences() {
    return objects.stream()
        .map(this::difference)
        .filter(difference -> difference.before().isPresent() || difference.after().isPresent())
        .toList();
  }

  /** Of an object that the base or the source has. */
  public ObjectDifference difference(ObjectId object) {
    return new ObjectDifference(
        workspace, base.orElseThrow().version(object), source.version(object));
  }

  public Namespace baseObjects() {
    return base.orElseThrow().objects();
  }
}
