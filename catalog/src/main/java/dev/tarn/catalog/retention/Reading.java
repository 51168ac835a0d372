package dev.tarn.catalog.retention;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchHead;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Refs;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.purge.Erasures;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One reader's share of its node's lease. Until it is closed, clean-up keeps whatever any ref
 * showed at any time since it began. So a reader begins first, and resolves its refs afterwards.
 */
public final class Reading implements AutoCloseable {
  private static final Set<ErrorCode> LOSSES =
      Set.of(ErrorCode.MISSING_FILE, ErrorCode.IO_ERROR, ErrorCode.DAMAGED_DATA);

  private final Readers readers;
  private final Readers.Lease lease;
  private final long doubtsAtStart;
  private volatile Moment since;
  private volatile boolean elsewhere;
  private volatile long lastErasure;
  private volatile Predicate<ObjectId> uses = any -> true;

  Reading(Readers readers, Readers.Lease lease, Moment since) {
    this.readers = readers;
    this.lease = lease;
    this.since = since;
    this.doubtsAtStart = readers.doubts();
    this.lastErasure = readers.erasures().latest();
  }

  /** Nothing that it may use had ended by this moment. */
  public Moment since() {
    return since;
  }

  Readers.Lease lease() {
    return lease;
  }

  /** Lets go of what ended before the head of the first ref that the reader has resolved. */
  public void startAt(CommitId head) {
    since = since.max(new Moment(head.value(), 0));
  }

  /** Tells that the reader has read nothing before this look at a ref. */
  public void beginsWith(Refs.Head head) {
    lastErasure = head.lastErasure();
  }

  /**
   * Spares it the purges of other tables, unless it {@linkplain #lookElsewhere looks elsewhere}.
   */
  public void usesOnly(Predicate<ObjectId> tables) {
    uses = tables;
  }

  public boolean isOvertakenByPurge() {
    return readers.erasures().anySince(lastErasure, table -> elsewhere || uses.test(table));
  }

  /** Notes that the reader uses a version besides its own branch's head, and might restore it. */
  public void lookElsewhere() {
    elsewhere = true;
  }

  /** Keeps all that has not been reclaimed since a moment. The caller then looks at the horizon. */
  void reachBack(Moment moment) {
    lookElsewhere();
    since = since.min(moment);
    readers.cover(this);
    verify();
  }

  /** Another reading of the same versions, which may outlast this one. */
  public Reading share() {
    Reading other = new Reading(readers, lease, since);
    other.lastErasure = lastErasure;
    return readers.register(other);
  }

  /** Whether its lease still stands, as far as the node knows. It asks only if that is overdue. */
  public boolean isLeased() {
    readers.renewIfOverdue();
    return !lease.hasLapsed();
  }

  /**
   * Throws unless {@link #isLeased}, or if a purge has changed its history. What was read before a
   * call that passes was read right.
   */
  public void verify() {
    if (!isLeased()) {
      throw Readers.lapsed();
    } else if (isOvertakenByPurge()) {
      throw Erasures.overtook();
    }
  }

  /**
   * A reader that misses a file or a row has met no loss if its lease has lapsed, or a purge has
   * come.
   */
  public TarnException explain(TarnException failure) {
    try {
      if (!LOSSES.contains(failure.code())) {
        return failure;
      } else if (!readers.stands(lease)) {
        return Readers.lapsed().causedBy(failure);
      }
      readers.erasures().refresh();
      return isOvertakenByPurge() ? Erasures.overtook().causedBy(failure) : failure;
    } catch (TarnException unanswered) {
      failure.addSuppressed(unanswered);
      return failure;
    }
  }

  /**
   * Has a commit rejected if the lease has lapsed. Each read of history has proved the lease, so
   * that costs a query only where the commit relies on more: on a version that is not its head, or
   * on the record of an earlier try of its own.
   */
  public Attachment fence() {
    return new Attachment() {
      @Override
      public Optional<Conflict> check(Sql sql) {
        boolean mustAsk = elsewhere || readers.doubts() != doubtsAtStart;
        return lease.hasLapsed() || (mustAsk && !lease.stands(sql))
            ? Optional.of(new Conflict.Aborted(Readers.lapsed()))
            : Optional.empty();
      }

      @Override
      public Optional<Conflict> check(Sql sql, BranchHead head) {
        readers.erasures().notice(head.lastErasure());
        return isOvertakenByPurge()
            ? Optional.of(new Conflict.Aborted(Erasures.overtook()))
            : check(sql);
      }

      @Override
      public void write(Sql sql, CommitId commit) {}
    };
  }

  @Override
  public void close() {
    readers.end(this);
  }
}
