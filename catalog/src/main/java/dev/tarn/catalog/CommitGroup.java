package dev.tarn.catalog;

import dev.tarn.catalog.access.Ownership;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The requests that share one transaction. Each is checked against what those before it did. */
final class CommitGroup {
  private final Transaction sql;
  private final Turns turns;
  private final Clock clock;
  private final List<CommitRequest> requests;
  private final Ledger ledger;

  CommitGroup(
      Transaction sql,
      Snapshots snapshots,
      Turns turns,
      Clock clock,
      List<CommitRequest> requests) {
    this.turns = turns;
    this.sql = sql;
    this.clock = clock;
    this.requests = requests;
    this.ledger = Ledger.read(sql, snapshots, requests);
  }

  /** Applies each request that nothing stands in the way of. */
  List<CommitOutcome> apply() {
    List<CommitOutcome> outcomes = new ArrayList<>();
    for (CommitRequest request : requests) {
      outcomes.add(
          ledger
              .outcome(
                  request.operation(),
                  () ->
                      new TarnException(
                          ErrorCode.WRONG_STATE, "the commit has already been given up"))
              .orElseGet(() -> apply(request)));
    }
    ledger.writeBack();
    return outcomes;
  }

  /** What the applied requests did to their branches. */
  Collection<Advance> advances() {
    return ledger.advances();
  }

  private CommitOutcome apply(CommitRequest request) {
    if (!ledger.exists(request.branch())) {
      return new CommitOutcome.Rejected(List.of(new Conflict.BranchGone()));
    }
    List<Conflict> conflicts = CommitCheck.conflicts(ledger, request.branch(), request.changes());
    if (ledger.hasTurns()) {
      List<ObjectId> reserved = turns.ofOthers(sql, request.branch());
      request.changes().stream()
          .map(Change::after)
          .filter(entry -> reserved.contains(entry.id()))
          .forEach(entry -> conflicts.add(new Conflict.Stale(entry)));
    }
    Ownership.check(sql, request.author(), request.changes()).ifPresent(conflicts::add);
    conflicts.addAll(ledger.takenClaims(request));
    BranchHead head = ledger.headOf(request.branch());
    request
        .attachments()
        .forEach(attachment -> attachment.check(sql, head).ifPresent(conflicts::add));
    if (!conflicts.isEmpty()) {
      return new CommitOutcome.Rejected(conflicts);
    }
    CommitId id = ledger.record(request, clock.instant());
    Ownership.recordObjects(sql, request.branch(), request.author(), request.changes());
    request
        .documents()
        .forEach((location, content) -> sql.appendIfAbsent("documents", location, content));
    request.attachments().forEach(attachment -> attachment.write(sql, id));
    return new CommitOutcome.Applied(id);
  }

  /**
   * Finds out how doubtful requests ended. One that has not landed loses its operation's key to an
   * abort, and so can never be applied.
   */
  List<CommitOutcome> abort(TarnException cause) {
    List<CommitOutcome> outcomes = new ArrayList<>();
    for (CommitRequest request : requests) {
      ledger.abortUnlessEnded(request.operation());
      outcomes.add(ledger.outcome(request.operation(), () -> cause).orElseThrow());
    }
    return outcomes;
  }
}
