package dev.tarn.engine;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.Cancellation;
import dev.tarn.table.Job;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The ways in which a lake may store the same rows. No answer may depend on them. */
public enum Storing {
  /** As a lake does unless it is told otherwise. */
  TAILS,
  /** With tails off. */
  FILES,
  /**
   * After every statement, each table that has changed is flushed, and all its files are rewritten.
   */
  UPKEEP;

  public LakeOptions applyTo(LakeOptions options) {
    return this == FILES ? options.withTailRows(0) : options;
  }

  /** What to run on a lake after each statement. */
  public Consumer<Lake> afterEachStatement() {
    Map<List<Object>, CommitId> kept = new HashMap<>();
    return this == UPKEEP ? lake -> keep(lake.resources().warehouse(), kept) : lake -> {};
  }

  /** {@code kept} has, by branch and table, the commit up to which upkeep is done. */
  private static void keep(Warehouse warehouse, Map<List<Object>, CommitId> kept) {
    Catalog catalog = warehouse.catalog();
    for (Ref ref : catalog.refs().all().stream().filter(ref -> !ref.isTag()).toList()) {
      BranchId branch = ref.branch().orElseThrow();
      for (Entry entry : catalog.at(ref.commit()).all()) {
        Optional<CommitId> last =
            Optional.ofNullable(kept.put(List.of(branch, entry.id()), ref.commit()));
        if (entry.kind() == Entry.Kind.TABLE
            && last.map(
                    after ->
                        catalog.tails().interim(branch, entry.id(), after, ref.commit()).changed())
                .orElse(true)) {
          flushAndRewrite(warehouse, branch, entry.id());
        }
      }
    }
  }

  private static void flushAndRewrite(Warehouse warehouse, BranchId branch, ObjectId id) {
    Job job = Job.of("Upkeep", new Cancellation());
    warehouse.rewriter().flush(branch, id, job);
    Catalog catalog = warehouse.catalog();
    Table table =
        warehouse.table(
            catalog.at(catalog.refs().find(branch).orElseThrow().commit()).live(id).orElseThrow());
    warehouse.rewriter().rewrite(branch, table, table.liveFiles(), true, job);
  }
}
