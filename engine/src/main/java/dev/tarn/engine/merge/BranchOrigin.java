package dev.tarn.engine.merge;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Versions;
import dev.tarn.table.merge.Comparison;
import dev.tarn.table.merge.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The source of MERGE BRANCH.
 *
 * @param at one of its commits, in place of its head
 * @param expected where its head must be
 */
record BranchOrigin(String name, Optional<CommitId> at, Optional<CommitId> expected)
    implements Origin {
  @Override
  public String statement() {
    return "MERGE BRANCH";
  }

  /** libpq complains of a tag that begins with MERGE and has no count. */
  @Override
  public String tag() {
    return "BRANCH MERGE";
  }

  @Override
  public String deed(String target) {
    return "merge \"" + name + "\" into \"" + target + "\"";
  }

  @Override
  public boolean merges() {
    return true;
  }

  @Override
  public Optional<Proposal> propose(Context context, Workspace workspace) {
    CatalogSnapshot source = source(context);
    return Comparison.ofBranches(workspace, source, context.transaction().snapshot())
        .map(
            comparison ->
                new Proposal(
                    comparison,
                    List.of(new Link(Link.Kind.MERGE, Point.of(source), 0)),
                    Stream.concat(Stream.of(source), comparison.bases().stream()).toList()));
  }

  private CatalogSnapshot source(Context context) {
    Catalog catalog = context.lake().catalog();
    Ref ref =
        catalog
            .refs()
            .find(name)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.UNDEFINED_OBJECT, "branch \"%s\" does not exist", name));
    // Rules that are older than the source could miss a REVOKE that came with its rows.
    context.reconsiderRights();
    context.rights().require(Privilege.USAGE, ref);
    if (name.equals(context.transaction().ref().name())) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "cannot merge branch \"%s\" into itself", name);
    }
    expected.ifPresent(commit -> catalog.refs().requireAt(ref, commit));
    CatalogSnapshot head = catalog.at(ref.commit());
    if (at.isEmpty() || at.get().equals(ref.commit())) {
      return head;
    }
    CatalogSnapshot past = catalog.history().at(context.session().reading(), at.get());
    if (!catalog.ancestry().reaches(Point.of(head), new Point(past.branch(), at.get().value()))) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "commit %d is not in the history of \"%s\"",
              at.get().value(),
              name)
          .withHint("branch_log lists its commits.");
    }
    // A commit that came by a merge may show what that merge left out.
    return catalog
        .history()
        .whole(
            head.reaches(past) ? past : Versions.named(context, String.valueOf(at.get().value())));
  }
}
