package dev.tarn.engine.context;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.DirectChange;
import dev.tarn.catalog.GivenMessage;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Refs;
import dev.tarn.catalog.access.RuleEdits;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.audit.Outcome;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Result;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TransactionStatus;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.audit.Trail;
import dev.tarn.engine.lineage.SessionLineage;
import dev.tarn.engine.named.SessionNames;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A session's branch, settings and transaction, and the rules by which they change together. */
public final class SessionState implements AutoCloseable {
  private final Resources lake;
  private final SessionUser user;
  private final TemporaryObjects temporary;
  private final Savepoints savepoints = new Savepoints();
  private final SessionRefs refs;
  private final CreatedRefs createdRefs;
  private final OpenResults results = new OpenResults();
  private final SessionNames names = new SessionNames();
  private CommitNotes notes = CommitNotes.NONE;
  private RuleEdits ruleEdits = RuleEdits.NONE;
  private Optional<Rules> lastRules = Optional.empty();
  private long rulesAtStart;
  private Optional<CommitId> lastCommit = Optional.empty();
  private SessionLineage committedLineage = SessionLineage.NONE;
  private SessionLineage lineage = SessionLineage.NONE;
  private Ref committedRef;
  private Ref ref;
  private boolean visiting;
  private Settings committedSettings;
  private Settings settings;
  private TransactionStatus status = TransactionStatus.IDLE;
  private @Nullable Transaction transaction;
  private @Nullable Reading reading;
  private @Nullable Instant startedAt;

  public SessionState(Resources lake, SessionUser user, Ref ref, Settings settings) {
    this.createdRefs = new CreatedRefs(lake.catalog().refs());
    this.lake = lake;
    this.user = user;
    this.ref = ref;
    this.committedRef = ref;
    this.refs = new SessionRefs(lake.catalog().refs(), ref.name());
    this.settings = settings;
    this.committedSettings = settings;
    this.temporary = new TemporaryObjects(lake.warehouse());
  }

  /** Reads the rules as they are now, which costs one small query unless they have changed. */
  public Identity identify() {
    return identifyBy(lake.catalog().access().current());
  }

  /** Begins the transaction. The rules' version comes in the query that takes its snapshot. */
  Identity beginIdentified() {
    transaction();
    return identifyBy(lake.catalog().access().ofVersion(rulesAtStart));
  }

  private Identity identifyBy(Rules committed) {
    Rules rules = committed.under(ruleEdits);
    rules.requireEditsCurrent(lastRules);
    lastRules = Optional.of(rules);
    return user.identify(
        rules, settings.role(), new RelationColumns(lake.warehouse(), this::begunTransaction));
  }

  public SessionUser user() {
    return user;
  }

  public SessionNames names() {
    return names;
  }

  public RuleEdits ruleEdits() {
    return ruleEdits;
  }

  void edit(RuleEdits edits) {
    ruleEdits = edits;
  }

  public SessionLineage lineage() {
    return lineage;
  }

  public void trace(SessionLineage more) {
    lineage = more;
  }

  public Settings settings() {
    return user.complete(settings);
  }

  public void set(Settings newSettings) {
    settings = newSettings;
  }

  public TransactionStatus status() {
    return status;
  }

  /** When the transaction's first statement began. */
  public Instant transactionStart() {
    if (startedAt == null) {
      startedAt = lake.clock().instant().truncatedTo(ChronoUnit.MICROS);
    }
    return startedAt;
  }

  /** As {@link #transactionStart}, which it does not fix. */
  public Instant transactionStartOr(Instant now) {
    return startedAt == null ? now : startedAt;
  }

  /** The current transaction. Its snapshot is taken when a statement first needs one. */
  public Transaction transaction() {
    if (transaction == null) {
      Ref head = leasedRef();
      // A lease that turns out to have lapsed costs nothing before the first read.
      transaction =
          new Transaction(lake.warehouse(), reading().isLeased() ? head : leasedRef(), temporary);
      reading().usesOnly(transaction.used()::contains);
    }
    reading().verify();
    return transaction;
  }

  private Ref leasedRef() {
    endReading();
    reading = lake.catalog().readers().begin();
    Refs.Head head = refs.headOf(ref);
    reading().startAt(head.ref().commit());
    reading().beginsWith(head);
    rulesAtStart = head.rulesVersion();
    return head.ref();
  }

  /** What keeps clean-up off the versions that the current transaction uses. It must have begun. */
  public Reading reading() {
    return requireNonNull(reading);
  }

  Optional<Reading> begunReading() {
    return Optional.ofNullable(reading);
  }

  /**
   * Makes sure that a statement has read right. Its rows stay readable beyond the transaction's
   * end.
   */
  public Result leased(Result result) {
    return reading == null ? result : results.keeping(result, reading);
  }

  /** See {@link Reading#explain}. */
  public TarnException explain(TarnException failure) {
    return reading == null ? failure : reading.explain(failure);
  }

  /** Whether that is why a statement has failed. */
  public boolean isOvertakenByPurge(TarnException failure) {
    return reading != null
        && explain(failure).code() == ErrorCode.SERIALIZATION_FAILURE
        && reading.isOvertakenByPurge();
  }

  private void endReading() {
    if (reading != null) {
      reading.close();
      reading = null;
    }
  }

  public Optional<Transaction> begunTransaction() {
    return Optional.ofNullable(transaction);
  }

  /** The branch or tag in use. Its commit may be out of date. */
  public Ref ref() {
    return ref;
  }

  public void use(Ref newRef) {
    if (!savepoints.isEmpty() || begunTransaction().filter(Transaction::hasChanges).isPresent()) {
      throw new TarnException(
              ErrorCode.ACTIVE_TRANSACTION,
              "cannot leave \"%s\" in a transaction that has changes or savepoints",
              ref.name())
          .withHint("A transaction changes one branch. COMMIT first.");
    }
    // The old snapshot may have temporary tables to hand on.
    begunTransaction().ifPresent(old -> transaction = old.continuedOn(newRef));
    begunReading().ifPresent(old -> old.usesOnly(any -> true));
    ref = newRef;
  }

  /** Works on another branch until the transaction ends. That has done nothing yet. */
  public void visit(Ref other) {
    forgetSnapshot();
    ref = other;
    visiting = true;
  }

  /** Goes back to the branch or tag that the session was opened on. */
  public void returnToFirstRef() {
    use(refs.first());
  }

  /** Gives up a snapshot that was only looked at, so that the next statement takes a fresh one. */
  public void forgetSnapshot() {
    endReading();
    transaction = null;
    startedAt = status == TransactionStatus.IDLE ? null : startedAt;
  }

  /** See {@link Transaction#changeCount}. */
  public long changeCount() {
    return transaction == null ? 0 : transaction.changeCount();
  }

  /** Refuses a statement that no rollback could undo, unless it is a transaction of its own. */
  public void requireNoTransaction(String statement) {
    if (status != TransactionStatus.IDLE
        || begunTransaction().filter(Transaction::hasChanges).isPresent()) {
      throw new TarnException(
              ErrorCode.ACTIVE_TRANSACTION, "%s cannot run inside a transaction block", statement)
          .withHint("Send it on its own, after COMMIT.");
    }
  }

  /** Notes a new branch or tag, which goes again if the rest of its message fails. */
  public void created(String refName) {
    createdRefs.add(refName);
  }

  /** Adds a statement that changed something to the commit's SQL. */
  public void record(Statement statement) {
    notes = notes.followedBy(statement.redacted().text());
  }

  /**
   * Gives the transaction's commit its message, in place of any earlier one and of the setting. An
   * empty one is none. Throws if it is too long.
   */
  public void describe(String message) {
    notes = notes.describedAs(new GivenMessage(message));
  }

  void mark(DirectChange change) {
    notes = notes.with(change);
  }

  public void begin() {
    status = TransactionStatus.OPEN;
  }

  /** Commits, or if that fails, rolls back. Either way the transaction is over. */
  public void commit(Cancellation cancellation) {
    try {
      Trail.Seal seal = user.trail().seal();
      committedLineage =
          new Publication(lake, this, notes).run(seal, cancellation).orElse(committedLineage);
      user.ended(Outcome.COMMITTED, seal.commit());
      lastCommit = seal.commit().or(() -> lastCommit);
      committedSettings = settings.afterCommit();
      committedRef = visiting ? committedRef : ref;
      createdRefs.keep();
      names.commit();
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.OUTCOME_UNKNOWN) {
        user.trail().ended(Outcome.UNKNOWN, Optional.empty());
      }
      throw explain(failure);
    } finally {
      end();
    }
  }

  public Optional<CommitId> lastCommit() {
    return lastCommit;
  }

  /** Whether a commit would change anything in the lake. */
  public boolean hasChanges() {
    return !ruleEdits.isEmpty() || begunTransaction().filter(Transaction::hasChanges).isPresent();
  }

  public void rollback() {
    begunTransaction().ifPresent(Transaction::rollback);
    end();
  }

  /** After an error, an implicit transaction is over, and an explicit one waits for ROLLBACK. */
  public void fail() {
    if (status == TransactionStatus.IDLE) {
      rollback();
    } else {
      status = TransactionStatus.FAILED;
    }
  }

  /** Cursors go first, since their queries may still be asking about the transaction. */
  private void end() {
    try {
      names.endTransaction();
    } finally {
      forgetTransaction();
    }
  }

  private void forgetTransaction() {
    user.ended(Outcome.ROLLED_BACK, Optional.empty());
    endReading();
    transaction = null;
    startedAt = null;
    status = TransactionStatus.IDLE;
    settings = committedSettings;
    savepoints.clear();
    ruleEdits = RuleEdits.NONE;
    lineage = committedLineage;
    lastRules = Optional.empty();
    notes = CommitNotes.NONE;
    ref = committedRef;
    visiting = false;
    createdRefs.drop();
  }

  public void savepoint(String name) {
    requireBlock("SAVEPOINT");
    savepoints.add(
        new Savepoints.Savepoint(
            name,
            transaction().savepoint(),
            ruleEdits,
            lineage,
            settings,
            notes,
            user.trail().mark(),
            names.mark()));
  }

  public void rollbackTo(String name) {
    requireBlock("ROLLBACK TO SAVEPOINT");
    Savepoints.Savepoint savepoint = savepoints.unwindTo(name);
    names.rollBackTo(savepoint.cursorMark());
    transaction().rollbackTo(savepoint.changes());
    settings = savepoint.settings();
    ruleEdits = savepoint.ruleEdits();
    lineage = savepoint.lineage();
    lastRules = Optional.empty();
    notes = savepoint.notes();
    user.trail().rolledBackTo(savepoint.auditMark());
    status = TransactionStatus.OPEN;
  }

  public void release(String name) {
    requireBlock("RELEASE SAVEPOINT");
    savepoints.release(name);
  }

  public void requireBlock(String statement) {
    if (status == TransactionStatus.IDLE) {
      throw new TarnException(
          ErrorCode.NO_ACTIVE_TRANSACTION, "%s can only be used in transaction blocks", statement);
    }
  }

  @Override
  public void close() {
    try (temporary;
        names) {
      rollback();
    } finally {
      results.release();
      user.leave();
    }
  }
}
