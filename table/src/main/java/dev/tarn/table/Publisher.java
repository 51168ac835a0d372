package dev.tarn.table;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.CommitRequest;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.OperationId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Documents;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Takes a transaction's drafts to the catalog, rebasing them until they land or truly conflict. */
final class Publisher {
  private static final int MAX_ATTEMPTS = 200;
  private static final long MAX_PAUSE_MILLIS = 100;

  private final Warehouse warehouse;
  private final Ref ref;
  private final List<Draft> drafts;
  private final String author;
  private final String message;
  private final List<Attachment> attachments;
  private boolean mayHaveLanded;

  Publisher(
      Warehouse warehouse,
      Ref ref,
      List<Draft> drafts,
      String author,
      String message,
      List<Attachment> attachments) {
    this.attachments = attachments;
    this.warehouse = warehouse;
    this.ref = ref;
    this.drafts = drafts;
    this.author = author;
    this.message = message;
  }

  /** Whether a commit may name the transaction's files, in which case none may be deleted. */
  boolean mayHaveLanded() {
    return mayHaveLanded;
  }

  CommitId publish(Cancellation cancellation) {
    for (int attempt = 1; ; attempt++) {
      cancellation.check();
      CommitOutcome outcome = attempt();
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
        if (!(conflict instanceof Conflict.Stale) || attempt == MAX_ATTEMPTS) {
          throw explain(conflict);
        }
      }
      long pause = ThreadLocalRandom.current().nextLong(Math.min(MAX_PAUSE_MILLIS, 5L * attempt));
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
    }
  }

  private CommitOutcome attempt() {
    Catalog catalog = warehouse.catalog();
    BranchId branch = ref.branch().orElseThrow();
    Namespace head =
        catalog.at(
            catalog
                .refs()
                .find(branch)
                .orElseThrow(() -> explain(new Conflict.BranchGone()))
                .commit());
    Documents.Batch documents = warehouse.documents().batch();
    List<String> files = new ArrayList<>();
    try {
      List<Change> changes =
          drafts.stream()
              .map(draft -> change(draft, head.entry(draft.entry().id()), documents, files::add))
              .toList();
      ViewColumns.check(warehouse, drafts, head);
      files.addAll(documents.written().keySet());
      warehouse.storage().writeAll(documents.written());
      // From here, only a rejection proves that no commit names the files.
      mayHaveLanded = true;
      CommitOutcome outcome =
          catalog.commit(
              new CommitRequest(
                  OperationId.random(),
                  branch,
                  author,
                  message,
                  changes,
                  documents.all(),
                  attachments));
      mayHaveLanded = !(outcome instanceof CommitOutcome.Rejected);
      return outcome;
    } finally {
      if (!mayHaveLanded) {
        files.forEach(warehouse.storage()::deleteFile);
      }
    }
  }

  private Change change(
      Draft draft, Optional<Entry> head, Documents.Batch documents, Consumer<String> created) {
    Entry entry = Rebase.entry(draft, head);
    if (entry.dropped() || entry.kind() == Entry.Kind.SCHEMA) {
      return Change.of(head, entry);
    } else if (entry.kind() == Entry.Kind.VIEW) {
      String version =
          draft
              .view()
              .map(
                  view ->
                      ViewFiles.write(
                          view, head.map(Entry::version), warehouse.storage(), documents))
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
                new VersionWriter(warehouse, documents, created)
                    .write(
                        new Rebase(warehouse, table, draft.before(), head).table().as(entry), head))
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
