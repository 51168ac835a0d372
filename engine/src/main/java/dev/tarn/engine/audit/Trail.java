package dev.tarn.engine.audit;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.catalog.audit.AuditEvent;
import dev.tarn.catalog.audit.AuditLog;
import dev.tarn.catalog.audit.Outcome;
import dev.tarn.engine.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A session's part of the audit log. A change is recorded as pending when its statement returns,
 * and gets its outcome when its transaction ends, so an open transaction hides nothing.
 */
public final class Trail {
  private final AuditLog log;
  private final long session;

  /** The running statement's events, which may yet learn their outcome before they are queued. */
  private final List<AuditEvent> held = new ArrayList<>();

  private final List<AuditEvent> ruleChanges = new ArrayList<>();
  private Actor actor;
  private boolean anyPending;

  public Trail(AuditLog log, Role user, Client client) {
    this.log = log;
    this.session = log.nextId();
    Optional<String> name = Optional.of(user.name());
    this.actor =
        new Actor(
            Optional.of(user.id()),
            name,
            name,
            client.door().name(),
            Optional.of(client.peer()),
            Optional.of(session));
  }

  public Actor actor() {
    return actor;
  }

  /** Follows a rename and SET ROLE. */
  public void identified(String user, String actingRole) {
    actor =
        new Actor(
            actor.role(),
            Optional.of(user),
            Optional.of(actingRole),
            actor.door(),
            actor.peer(),
            actor.session());
  }

  /** They take the place of those of an earlier run of the same statement. */
  void hold(List<AuditEvent> events) {
    held.clear();
    held.addAll(events);
    events.stream()
        .filter(event -> event.kind() == AuditEvent.Kind.RULE_CHANGE)
        .forEach(ruleChanges::add);
  }

  /** Queues what is held, and returns whether there was any. */
  boolean release(UnaryOperator<AuditEvent> amendment) {
    boolean any = !held.isEmpty();
    for (AuditEvent event : held) {
      log.add(amendment.apply(event));
      anyPending |= event.isPending();
    }
    held.clear();
    return any;
  }

  /** A point to which the transaction can be rolled back. */
  public long mark() {
    return log.nextId();
  }

  public void rolledBackTo(long mark) {
    settle(mark, Outcome.ROLLED_BACK, Optional.empty());
  }

  /** Tells how the transaction has ended. Only the first word of it counts. */
  public void ended(Outcome outcome, Optional<CommitId> commit) {
    settle(session, outcome, commit);
    anyPending = false;
  }

  private void settle(long after, Outcome outcome, Optional<CommitId> commit) {
    held.replaceAll(event -> event.isPending() ? event.ended(outcome, commit) : event);
    ruleChanges.removeIf(event -> event.act().id() > after);
    if (anyPending) {
      log.settle(session, after, outcome, commit);
    }
  }

  /** The record of the transaction's rule changes, to be written with them. */
  public Seal seal() {
    return new Seal(List.copyOf(ruleChanges));
  }

  /** Records rule changes in the metadata transaction that makes them, and learns its commit. */
  public static final class Seal implements Attachment {
    private final List<AuditEvent> events;
    private volatile Optional<CommitId> commit = Optional.empty();

    private Seal(List<AuditEvent> events) {
      this.events = events;
    }

    @Override
    public void write(Sql sql, CommitId id) {
      commit = Optional.of(id);
      write(sql);
    }

    /** For rule changes that go with no commit. */
    public void write(Sql sql) {
      events.forEach(event -> event.writeCommitted(sql, commit));
    }

    /** It means something only once the commit is known to have been applied. */
    public Optional<CommitId> commit() {
      return commit;
    }
  }
}
