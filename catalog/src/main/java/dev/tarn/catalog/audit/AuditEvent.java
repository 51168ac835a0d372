package dev.tarn.catalog.audit;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import java.util.List;
import java.util.Optional;

/**
 * A record of the audit log.
 *
 * @param query the id of its statement in the query history
 * @param outcome present for a change
 */
public record AuditEvent(
    Act act,
    Kind kind,
    boolean allowed,
    Optional<Long> query,
    List<Touched> objects,
    Optional<String> detail,
    Optional<Outcome> outcome,
    Optional<CommitId> commit) {
  /** What happened. */
  public enum Kind {
    LOGIN,
    READ,
    WRITE,
    RULE_CHANGE,
    REFUSAL,
    /** It failed for another reason than a refusal. */
    ERROR
  }

  /**
   * An object by the name that it had.
   *
   * @param known whether the user could know of it. A view or a policy may read what they cannot.
   */
  public record Touched(String name, boolean known) {}

  public AuditEvent {
    objects = List.copyOf(objects);
    detail = detail.map(whole -> Columns.storable(whole, Act.MAX_TEXT));
  }

  /** An event that is no change, and belongs to no statement. */
  public static AuditEvent of(Act act, Kind kind, boolean allowed, Optional<String> detail) {
    return new AuditEvent(
        act,
        kind,
        allowed,
        Optional.empty(),
        List.of(),
        detail,
        Optional.empty(),
        Optional.empty());
  }

  public AuditEvent ended(Outcome how, Optional<CommitId> in) {
    return new AuditEvent(act, kind, allowed, query, objects, detail, Optional.of(how), in);
  }

  public AuditEvent failedWith(String sqlState, boolean stillAllowed) {
    return new AuditEvent(
        act.failedWith(sqlState), kind, stillAllowed, query, objects, detail, outcome, commit);
  }

  public boolean isPending() {
    return outcome.equals(Optional.of(Outcome.PENDING));
  }

  /** Records it in the transaction that makes its change, so that neither lands alone. */
  public void writeCommitted(Sql transaction, Optional<CommitId> in) {
    transaction.appendOr(
        "ON CONFLICT (at, id) DO UPDATE SET outcome = excluded.outcome, commit_id = excluded.commit_id",
        Log.AUDIT.table(),
        Columns.of(ended(Outcome.COMMITTED, in)));
  }
}
