package dev.tarn.catalog.audit;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.AccessStore;
import dev.tarn.catalog.access.RuleChanges;
import dev.tarn.catalog.access.RuleEdits;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's way to the audit log and the query history. Records wait in memory and are stored in
 * batches, so that a read pays for no sync. When too many wait, new work waits too.
 */
public final class AuditLog implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);

  private final AccessStore access;
  private final Clock clock;
  private final LogRows rows;
  private final Backlog backlog;
  private final Optional<Scribe> scribe;

  /** Each process counts on from a random number, so that nodes need not agree on ids. */
  private final AtomicLong ids = new AtomicLong(ThreadLocalRandom.current().nextLong(1L << 62));

  /** Without a {@code background} thread, records wait until they are read or fill the queue. */
  public AuditLog(Database database, AccessStore access, Clock clock, boolean background) {
    this.access = access;
    this.clock = clock;
    this.rows = new LogRows(database);
    this.backlog = new Backlog(database);
    this.scribe = background ? Optional.of(new Scribe(backlog, this::pruneSome)) : Optional.empty();
  }

  /** A number for a record or a session, higher than any that this process has had. */
  public long nextId() {
    return ids.incrementAndGet();
  }

  /** Something that is done now. */
  public Act act(Actor actor, Optional<String> branch, Optional<String> text) {
    return new Act(clock.instant(), nextId(), actor, branch, text, Optional.empty());
  }

  /** Comes before work that must be recorded. Throws if its record could not be kept. */
  public void awaitRoom() {
    if (backlog.isFull()) {
      try {
        backlog.store();
      } catch (TarnException failure) {
        throw new TarnException(
                failure.code(), "the audit log cannot be written: %s", failure.getMessage())
            .withDetail("Nothing is done that could not be recorded.")
            .causedBy(failure);
      }
    }
  }

  public void add(AuditEvent event) {
    int length = lengthOf(event.act()) + event.detail().orElse("").length();
    for (AuditEvent.Touched object : event.objects()) {
      length += object.name().length();
    }
    add(length, sql -> sql.appendIfAbsent(Log.AUDIT.table(), Columns.of(event)));
  }

  public void add(QueryRun run) {
    add(
        lengthOf(run.act()) + run.error().orElse("").length(),
        sql -> sql.appendIfAbsent(Log.QUERIES.table(), Columns.of(run)));
  }

  private static int lengthOf(Act act) {
    return act.text().orElse("").length() + act.actor().user().orElse("").length();
  }

  private void add(int characters, Consumer<Sql> write) {
    backlog.add(characters, write);
    scribe.ifPresent(Scribe::start);
  }

  /** Gives their outcome to a session's pending changes whose ids are above {@code after}. */
  public void settle(long session, long after, Outcome outcome, Optional<CommitId> commit) {
    long last = nextId();
    add(
        0,
        sql ->
            sql.defer(
                """
                UPDATE audit_events SET outcome = ?, commit_id = ?
                WHERE outcome = 'PENDING' AND session_id = ? AND id > ? AND id < ?
                """,
                outcome.name(),
                commit.map(CommitId::value).orElse(null),
                session,
                after,
                last));
  }

  /** Changes rules outside any session, and records that in the same transaction. */
  public void change(RuleEdits edits, Actor actor, String description) {
    change(edits, actor, description, transaction -> {});
  }

  /** With more work for that transaction, which may throw to roll it back. */
  public void change(RuleEdits edits, Actor actor, String description, Consumer<Sql> also) {
    AuditEvent event =
        new AuditEvent(
            act(actor, Optional.empty(), Optional.empty()),
            AuditEvent.Kind.RULE_CHANGE,
            true,
            Optional.empty(),
            RuleChanges.between(RuleEdits.NONE, edits).roles().stream()
                .map(role -> new AuditEvent.Touched(role, true))
                .toList(),
            Optional.of(description),
            Optional.empty(),
            Optional.empty());
    access.apply(edits, also.andThen(sql -> event.writeCommitted(sql, Optional.empty())));
  }

  /** Stores the records that wait on this node. */
  public void store() {
    backlog.store();
  }

  /** Visits the events that have not expired, with all of this node's so far. */
  public void forEachEvent(Search search, Consumer<AuditEvent> action) {
    forEach(Log.AUDIT, search, Columns::event, AuditEvent::act, action);
  }

  /** As {@link #forEachEvent}, for the query history. */
  public void forEachRun(Search search, Consumer<QueryRun> action) {
    forEach(Log.QUERIES, search, Columns::run, QueryRun::act, action);
  }

  private <T> void forEach(
      Log log, Search search, Sql.RowReader<T> reader, Function<T, Act> actOf, Consumer<T> action) {
    backlog.store();
    List<Log.Stretch> expired = log.expired(access.current(), clock.instant());
    rows.forEach(
        log,
        search,
        reader,
        actOf,
        record -> {
          if (expired.stream().noneMatch(stretch -> stretch.holds(actOf.apply(record).at()))) {
            action.accept(record);
          }
        });
  }

  /** Deletes some expired records, and returns false if there were none. */
  boolean pruneSome() {
    Rules rules = access.current();
    boolean any = false;
    for (Log log : Log.values()) {
      for (Log.Stretch stretch : log.expired(rules, clock.instant())) {
        any |= rows.deleteSome(log, stretch);
      }
    }
    return any;
  }

  /** Stores what still waits. */
  @Override
  public void close() {
    scribe.ifPresent(Scribe::stop);
    try {
      backlog.store();
    } catch (TarnException failure) {
      LOG.error("The latest records of the audit log are lost: {}", failure.getMessage());
    }
  }
}
