package dev.tarn.engine.merge;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Linking;
import dev.tarn.engine.context.Context;
import dev.tarn.table.merge.Comparison;
import dev.tarn.table.merge.Workspace;
import java.util.List;
import java.util.Optional;

/** Where a statement takes its changes from. The context's transaction is on the target. */
interface Origin {
  String statement();

  default String tag() {
    return statement();
  }

  /** Completes "could not" and "nothing to", given the target's name. */
  String deed(String target);

  /** Absent if there is nothing to do. */
  Optional<Proposal> propose(Context context, Workspace workspace);

  /**
   * Whether it is a merge, which a protected branch takes, and which is recorded even if it changes
   * nothing.
   */
  default boolean merges() {
    return false;
  }

  /** Whether it is a revert, which must leave later work as it is. */
  default boolean undoes() {
    return false;
  }

  /**
   * The changes to apply, and what their commit records.
   *
   * @param kept the commits that later merges compare with
   */
  record Proposal(Comparison comparison, List<Link> links, List<CatalogSnapshot> kept) {}

  /** The links that the transaction has so far. */
  static List<Link> pendingLinks(Context context) {
    return context.transaction().attached().stream()
        .filter(Linking.class::isInstance)
        .flatMap(attachment -> ((Linking) attachment).links().stream())
        .toList();
  }
}
