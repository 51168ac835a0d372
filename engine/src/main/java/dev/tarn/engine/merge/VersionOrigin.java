package dev.tarn.engine.merge;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.engine.context.Context;
import dev.tarn.table.merge.Comparison;
import dev.tarn.table.merge.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The version of RESTORE BRANCH. */
record VersionOrigin(Function<Context, CatalogSnapshot> version) implements Origin {
  @Override
  public String statement() {
    return "RESTORE BRANCH";
  }

  @Override
  public String deed(String target) {
    return "restore \"" + target + "\"";
  }

  @Override
  public Optional<Proposal> propose(Context context, Workspace workspace) {
    CatalogSnapshot past = context.lake().catalog().history().whole(version.apply(context));
    return Optional.of(
        new Proposal(
            Comparison.restoring(workspace, past, context.transaction()),
            List.of(new Link(Link.Kind.RESTORE, Point.of(past), 0)),
            List.of()));
  }
}
