package dev.tarn.engine.diff;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A branch, and how far it is from main. That is worked out once, when it is first asked for. */
public final class Standing {
  private final Ref branch;
  private final Optional<Ref> main;
  private @Nullable Divergence divergence;

  private Standing(Ref branch, Optional<Ref> main) {
    this.branch = branch;
    this.main = main;
  }

  /** The branches that the user may know. */
  public static Stream<Standing> all(Inventory lake) {
    List<Ref> refs = lake.rights().knownRefs();
    Optional<Ref> main = refs.stream().filter(ref -> ref.name().equals(Ref.MAIN)).findAny();
    return refs.stream().filter(ref -> !ref.isTag()).map(ref -> new Standing(ref, main));
  }

  public Ref branch() {
    return branch;
  }

  /** How many commits lie on one side. It is absent unless the user may use both branches. */
  public Optional<Long> count(Inventory lake, Function<Divergence, List<Stretch>> side) {
    Rights rights = lake.rights();
    return main.filter(
            trunk -> rights.holds(Privilege.USAGE, trunk) && rights.holds(Privilege.USAGE, branch))
        .map(
            trunk ->
                BranchLog.count(lake, side.apply(from(trunk, lake.context().lake().catalog()))));
  }

  private Divergence from(Ref trunk, Catalog catalog) {
    if (divergence == null) {
      divergence =
          catalog
              .ancestry()
              .compare(Point.of(catalog.at(branch.commit())), Point.of(catalog.at(trunk.commit())));
    }
    return divergence;
  }
}
