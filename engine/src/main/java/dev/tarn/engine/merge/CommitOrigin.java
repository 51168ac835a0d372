package dev.tarn.engine.merge;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Commit;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.History;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Versions;
import dev.tarn.table.merge.Comparison;
import dev.tarn.table.merge.Workspace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
  public String statement() {
    return picks() ? "CHERRY PICK" : "REVERT";
  }

  @Override
  public String deed(String target) {
    return (picks() ? "pick" : "revert") + " commit " + id.value() + " on \"" + target + "\"";
  }

  @Override
  public boolean undoes() {
    return !picks();
  }

  @Override
  public Optional<Proposal> propose(Context context, Workspace workspace) {
    History history = context.lake().catalog().history();
    Ancestry ancestry = context.lake().catalog().ancestry();
    CatalogSnapshot after = Versions.named(context, String.valueOf(id.value()));
    Point point = new Point(after.branch(), id.value());
    CatalogSnapshot before = history.at(context.session().reading(), parent(ancestry));
    Collection<ObjectId> objects = ancestry.changedBy(point);
    if (picks() && !history.whole(after).commit().equals(id)) {
      throw history.expired(id);
    }
    long parent = (picks() ? history.whole(before) : before).commit().value();
    List<Link> links = new ArrayList<>(List.of(new Link(kind, point, parent)));
    if (picks()) {
      links.addAll(ancestry.carriedBy(point));
    }
    requireNew(context, links);
    List<CatalogSnapshot> kept =
        links.stream()
            .flatMap(link -> Stream.of(link.other().id(), new CommitId(link.otherParent())))
            .flatMap(commit -> history.ifWhole(context.session().reading(), commit).stream())
            .toList();
    return Optional.of(
        new Proposal(
            Comparison.of(workspace, picks() ? before : after, picks() ? after : before, objects),
            links,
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

  private void requireNew(Context context, List<Link> links) {
    Ancestry ancestry = context.lake().catalog().ancestry();
    Point point = links.get(0).other();
    boolean reached = ancestry.reaches(Point.of(context.transaction().snapshot()), point);
    String branch = context.transaction().ref().name();
    if (!picks() && !reached) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "commit %d is not in the history of \"%s\"",
              id.value(),
              branch)
          .withHint(
              "USE the branch that has it. If it was picked, revert the commit that picked it.");
    } else if (!again && !reached && ancestry.isMerge(point)) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "commit %d is a merge, so a later merge of its source would bring the same changes again",
              id.value())
          .withHint(
              "Merge its source, or pick that one's commits. CHERRY PICK %d AGAIN applies it all the same.",
              id.value());
    } else if (!again && links.stream().anyMatch(new Repetition(context)::isApplied)) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              picks()
                  ? "\"%s\" already has changes of commit %d"
                  : "\"%s\" has already undone changes of commit %d",
              branch,
              id.value())
          .withHint("%s %d AGAIN applies it all the same.", statement(), id.value());
    }
  }
}
