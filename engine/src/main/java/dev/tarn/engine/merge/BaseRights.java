package dev.tarn.engine.merge;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.engine.context.Context;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells whether a user may see the common base of two versions. A commit that both have only by
 * merges or picks may hold rows that those left out, and so takes USAGE on its branch.
 */
public final class BaseRights {
  private BaseRights() {}

  /** The user has been admitted to both versions. */
  public static boolean isOpen(Context context, CatalogSnapshot source, CatalogSnapshot target) {
    if (context.rights().isSuperuser()) {
      return true;
    }
    Ancestry ancestry = context.lake().catalog().ancestry();
    Divergence divergence = ancestry.compare(Point.of(source), Point.of(target));
    if (!ancestry.hasChanges(divergence.ahead())) {
      return true;
    }
    List<Stretch> seen =
        Stream.of(source, target, context.transaction().snapshot())
            .flatMap(side -> side.line().stream())
            .toList();
    return Stream.concat(
            divergence.bases().stream(),
            ancestry.sharedChanges(divergence).stream().map(Link::other))
        .allMatch(
            commit ->
                seen.stream().anyMatch(stretch -> stretch.holds(commit))
                    || context.rights().holds(Privilege.USAGE, Securable.of(commit.branch())));
  }
}
