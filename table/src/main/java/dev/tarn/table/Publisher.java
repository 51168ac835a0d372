package dev.tarn.table;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Optional;

/** Takes a transaction's drafts to the catalog, rebasing them until they land or truly conflict. */
final class Publisher {

  private final Warehouse warehouse;
  private final Ref ref;
  private final CatalogSnapshot base;
  private final List<Draft> drafts;
  private final String author;
  private final String message;
  private final List<Attachment> attachments;
  private boolean mayHaveLanded;

  Publisher(
      Warehouse warehouse,
      Ref ref,
      CatalogSnapshot base,
      List<Draft> drafts,
      String author,
      String message,
      List<Attachment> attachments) {
    this.attachments = attachments;
    this.warehouse = warehouse;
    this.ref = ref;
    this.base = base;
    this.drafts = drafts;
    this.author = author;
    this.message = message;
  }

  /** Whether a commit may name the transaction's files, in which case none may be deleted. */
  boolean mayHaveLanded() {
    return mayHaveLanded;
  }

  CommitId publish(Cancellation cancellation) {
    List<Table> growing =
        drafts.stream()
            .filter(draft -> draft.entry().live())
            .flatMap(draft -> draft.table().stream())
            .toList();
    growing.forEach(table -> Backlog.relieve(warehouse, branch(), table, cancellation));
    List<ObjectId> committed =
        drafts.stream().flatMap(draft -> draft.before().stream()).map(Entry::id).toList();
    // An append is tried too quickly to need a turn.
    CommitId commit =
        drafts.stream().allMatch(Draft::onlyAppends)
            ? warehouse
                .publishing()
                .sharing(committed, cancellation, () -> retry(List.of(), cancellation))
            : warehouse.holding(committed, cancellation, () -> retry(committed, cancellation));
    growing.forEach(table -> Backlog.announce(warehouse, branch(), table));
    return commit;
  }

  private BranchId branch() {
    return ref.branch().orElseThrow();
  }

  private CommitId retry(List<ObjectId> contended, Cancellation cancellation) {
    // The catalog lays a piece over a tail that has grown, so the head need not be read first.
    boolean hopeful = drafts.stream().allMatch(Draft::onlyGrowsTail);
    for (int attempt = 1; ; attempt++) {
      cancellation.check();
      CommitOutcome outcome =
          hopeful && attempt == 1
              ? attempt(base, cancellation)
              : warehouse
                  .catalog()
                  .turns()
                  .after(attempt - 1, branch(), contended, () -> attempt(head(), cancellation));
      if (outcome instanceof CommitOutcome.Applied applied) {
        return applied.id();
      } else if (outcome instanceof CommitOutcome.Unknown unknown) {
        throw new TarnException(
                ErrorCode.OUTCOME_UNKNOWN,
                "it is unknown whether the transaction was committed: %s",
                unknown.cause().getMessage())
            .withHint("Look for it in sys.commits before you run it again.");
      }
      for (Conflict conflict : ((CommitOutcome.Rejected) outcome).conflicts()) {
        if (!(conflict instanceof Conflict.Stale) || attempt == Attempt.MOST) {
          throw explain(conflict);
        }
      }
      Attempt.pauseAfter(attempt);
    }
  }

  private CatalogSnapshot head() {
    Catalog catalog = warehouse.catalog();
    return catalog.at(
        catalog
            .refs()
            .find(branch())
            .orElseThrow(() -> explain(new Conflict.BranchGone()))
            .commit());
  }

  private CommitOutcome attempt(CatalogSnapshot head, Cancellation cancellation) {
    Attempt attempt = new Attempt(warehouse, ref.branch());
    warehouse.stamps().expect(branch(), drafts.stream().map(Draft::entry));
    try (attempt) {
      List<Change> changes =
          drafts.stream()
              .map(
                  draft ->
                      change(
                          draft,
                          new Rebase(
                              warehouse, draft, new Span(branch(), base, head), cancellation),
                          attempt))
              .toList();
      ViewColumns.check(warehouse, drafts, head);
      drafts.stream().flatMap(Draft::addedFiles).forEach(attempt::carries);
      return attempt.commit(branch(), author, message, changes, attachments);
    } finally {
      mayHaveLanded = attempt.mayHaveLanded();
    }
  }

  private Change change(Draft draft, Rebase rebase, Attempt attempt) {
    Optional<Entry> head = rebase.head();
    Entry entry = rebase.entry();
    if (entry.dropped() || entry.kind() == Entry.Kind.SCHEMA) {
      return Change.of(head, entry);
    } else if (entry.kind() == Entry.Kind.VIEW) {
      String version =
          draft
              .view()
              .map(
                  view ->
                      ViewFiles.write(
                          view,
                          Optional.of(entry.version()).filter(location -> !location.isEmpty()),
                          warehouse.storage(),
                          attempt.documents()))
              .orElse(entry.version());
      return new Change(
          head,
          entry.withVersion(version),
          draft.view().orElseGet(() -> warehouse.view(entry)).reads(),
          Marks.Allotment.NONE,
          0,
          0);
    }
    return draft
        .table()
        .filter(table -> !table.changes().isEmpty())
        .map(
            table ->
                new VersionWriter(warehouse, attempt, rebase.table(table).as(entry), head).write())
        .orElseGet(() -> Change.of(head, entry));
  }

  private TarnException explain(Conflict conflict) {
    if (conflict instanceof Conflict.Aborted aborted) {
      return aborted.cause();
    } else if (conflict instanceof Conflict.NameTaken taken) {
      return Rebase.conflict(taken.entry(), "took its name");
    } else if (conflict instanceof Conflict.Orphaned orphaned) {
      return Rebase.conflict(orphaned.entry(), "dropped its schema, or something that it reads");
    } else if (conflict instanceof Conflict.StillNeeded needed) {
      return Rebase.conflict(
          needed.entry(),
          "made "
              + needed.dependent().kind().noun()
              + " \""
              + needed.dependent().name()
              + "\" depend on it");
    } else if (conflict instanceof Conflict.Stale stale) {
      return Rebase.conflict(stale.entry(), "kept changing it");
    }
    return new TarnException(
        ErrorCode.UNDEFINED_OBJECT, "branch \"%s\" has been dropped", ref.name());
  }
}
