package dev.tarn.engine.merge;

import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.engine.context.Context;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tells whether a branch has had a pick or a revert, and not undone it. Rows without a key would
 * just be there twice, so nothing else would stop a statement that is sent again.
 */
final class Repetition {
  private final Ancestry ancestry;
  private final Point head;
  private final List<Link> pending;

  Repetition(Context context) {
    this.ancestry = context.lake().catalog().ancestry();
    this.head = Point.of(context.transaction().snapshot());
    this.pending = Origin.pendingLinks(context);
  }

  /** Plays the links that came after the commit. Only one that is sure to undo it clears it. */
  boolean isApplied(Link wanted) {
    Point commit = wanted.other();
    Divergence divergence = ancestry.compare(head, commit);
    // The commit of the latest application, whether or not that still stands.
    Optional<Point> latest =
        Optional.of(commit)
            .filter(unused -> wanted.kind() == Link.Kind.PICK && divergence.behind().isEmpty());
    boolean stands = latest.isPresent();
    for (Link.Stored stored : linksOf(divergence.ahead())) {
      Link link = stored.link();
      if (link.kind() == wanted.kind()
          && (link.other().equals(commit)
              || (link.kind() == Link.Kind.REVERT && overlap(link.other(), commit)))) {
        latest = Optional.of(stored.commit());
        stands = true;
      } else if (link.kind() == Link.Kind.RESTORE) {
        // A restore undoes only what its branch had then, also if it came here by a merge.
        if (wanted.kind() == Link.Kind.REVERT
            && has(stored.commit(), commit)
            && !has(link.other(), commit)) {
          // A version from before the commit has nothing to revert.
          stands = true;
        } else if (has(stored.commit(), latest.orElse(commit))) {
          stands = latest.filter(by -> has(link.other(), by)).isPresent();
        }
      } else if (link.other().equals(commit)
          || (link.kind() == Link.Kind.REVERT
              && latest
                  .filter(by -> by.equals(link.other()) || brought(link.other(), by))
                  .isPresent())) {
        stands = false;
      }
    }
    return stands;
  }

  /** Either may be the transaction's own commit. */
  private boolean has(Point version, Point commit) {
    return version.equals(uncommitted())
        || (!commit.equals(uncommitted()) && ancestry.reaches(version, commit));
  }

  private Point uncommitted() {
    return new Point(head.branch(), Long.MAX_VALUE);
  }

  private List<Link.Stored> linksOf(List<Stretch> commits) {
    return Stream.concat(
            Stream.of(Link.Kind.PICK, Link.Kind.REVERT, Link.Kind.RESTORE)
                .flatMap(kind -> ancestry.links(commits, kind).stream())
                .sorted(Comparator.comparingLong(stored -> stored.commit().commit())),
            pending.stream().map(link -> new Link.Stored(uncommitted(), link)))
        .toList();
  }

  private boolean overlap(Point one, Point other) {
    return brought(one, other) || brought(other, one);
  }

  /** Whether a commit is the merge by which another came to its branch. */
  private boolean brought(Point merge, Point commit) {
    return commit.commit() < merge.commit()
        && ancestry.isMerge(merge)
        && ancestry.reaches(merge, commit)
        && !ancestry.reaches(new Point(merge.branch(), merge.commit() - 1), commit);
  }
}
