package dev.tarn.engine.merge;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Commit;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Versions;
import dev.tarn.table.merge.Comparison;
import dev.tarn.table.merge.Workspace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The commit of CHERRY PICK or REVERT.
 *
 * @param again whether it may be applied to a branch that has had it
 */
record CommitOrigin(Link.Kind kind, CommitId id, boolean again) implements Origin {
  private boolean picks() {
    return kind == Link.Kind.PICK;
  }

  @Override
  public String tag() {
    return picks() ? "CHERRY PICK" : "REVERT";
  }

  @Override
  public String deed(String target) {
    return (picks() ? "pick" : "revert") + " commit " + id.value() + " on \"" + target + "\"";
  }

  @Override
  public Optional<Proposal> propose(Context context, Workspace workspace) {
    Catalog catalog = context.lake().catalog();
    Ancestry ancestry = catalog.ancestry();
    CatalogSnapshot after = Versions.named(context, String.valueOf(id.value()));
    Point point = new Point(after.branch(), id.value());
    CatalogSnapshot before = catalog.history().at(context.session().reading(), parent(ancestry));
    Divergence divergence = ancestry.compare(Point.of(context.transaction().snapshot()), point);
    requireNew(context, point, divergence);
    Collection<ObjectId> objects = ancestry.changedBy(point);
    if (!picks()) {
      return Optional.of(
          new Proposal(
              Comparison.of(workspace, after, before, objects),
              new Link(kind, point, 0),
              List.of()));
    }
    List<CatalogSnapshot> kept =
        List.of(catalog.history().whole(after), catalog.history().whole(before));
    if (!kept.get(0).commit().equals(id)) {
      throw catalog.history().expired(id);
    }
    return Optional.of(
        new Proposal(
            Comparison.of(workspace, before, after, objects),
            new Link(kind, point, kept.get(1).commit().value()),
            kept));
  }

  private CommitId parent(Ancestry ancestry) {
    Commit commit = ancestry.commit(id).orElseThrow();
    if (commit.upkeep() || commit.parent().isEmpty()) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              commit.upkeep()
                  ? "commit %d is upkeep, which changes no row"
                  : "commit %d founded the lake",
              id.value())
          .withHint("SHOW HISTORY FOR a table lists the commits that changed it.");
    }
    return commit.parent().get();
  }

  /**
   * Rows without a key would just be there twice, so nothing else would stop a repeated statement.
   */
  private void requireNew(Context context, Point point, Divergence divergence) {
    boolean reached = divergence.behind().isEmpty();
    String branch = context.transaction().ref().name();
    if (!picks() && !reached) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "commit %d is not in the history of \"%s\"",
              id.value(),
              branch)
          .withHint(
              "USE the branch that has it. If it was picked, revert the commit that picked it.");
    } else if (!again && isApplied(context, point, divergence.ahead(), picks() && reached)) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              picks() ? "\"%s\" already has commit %d" : "\"%s\" has already reverted commit %d",
              branch,
              id.value())
          .withHint("%s %d AGAIN applies it all the same.", tag(), id.value());
    }
  }

  /**
   * Plays the later links: one that does the same sets it, and one that may undo that clears it.
   */
  private boolean isApplied(Context context, Point point, List<Stretch> later, boolean atFirst) {
    List<Link.Stored> links = new ArrayList<>();
    for (Link.Kind each : List.of(Link.Kind.PICK, Link.Kind.REVERT, Link.Kind.RESTORE)) {
      links.addAll(context.lake().catalog().ancestry().links(later, each));
    }
    links.sort(Comparator.comparingLong(stored -> stored.commit().commit()));
    Origin.pendingLinks(context)
        .forEach(link -> links.add(new Link.Stored(new Point(point.branch(), 0), link)));
    Optional<Point> by = Optional.of(point).filter(unused -> atFirst);
    for (Link.Stored stored : links) {
      Link link = stored.link();
      if (link.kind() == kind && link.other().equals(point)) {
        by = Optional.of(stored.commit());
      } else if (link.kind() == Link.Kind.RESTORE
          || link.other().equals(point)
          || (link.kind() == Link.Kind.REVERT && by.equals(Optional.of(link.other())))) {
        by = Optional.empty();
      }
    }
    return by.isPresent();
  }
}
