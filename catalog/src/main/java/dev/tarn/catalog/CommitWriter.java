package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one commit path. Requests that arrive while a transaction is under way wait, and the first to
 * wake publishes them all in the next one, so that they share its round trips and its fsync.
 */
final class CommitWriter {
  private static final int MAX_GROUP = 64;

  private final Database database;
  private final Snapshots snapshots;
  private final Turns turns;
  private final Clock clock;
  private final Lock lock = new ReentrantLock();
  private final Condition groupEnded = lock.newCondition();
  private final Deque<Pending> waiting = new ArrayDeque<>();
  private boolean publishing;

  private static final class Pending {
    final CommitRequest request;

    /** Whether a transaction that held the request may have been applied. */
    boolean doubtful;

    volatile @Nullable CommitOutcome outcome;

    Pending(CommitRequest request) {
      this.request = request;
    }
  }

  CommitWriter(Database database, Snapshots snapshots, Turns turns, Clock clock) {
    this.turns = turns;
    this.database = database;
    this.snapshots = snapshots;
    this.clock = clock;
  }

  CommitOutcome commit(CommitRequest request) {
    Pending pending = new Pending(request);
    long deadline = System.nanoTime() + database.connections().longestWait().toNanos();
    boolean interrupted = false;
    lock.lock();
    try {
      waiting.add(pending);
      while (pending.outcome == null) {
        long left = deadline - System.nanoTime();
        if (left <= 0 && waiting.remove(pending)) {
          return aborted(TarnException.of(database.connections().noTurn()));
        } else if (publishing) {
          // Once a request is in a group, only that group's end tells its outcome.
          interrupted |= awaitGroup(left > 0 ? left : Long.MAX_VALUE);
        } else {
          lead();
        }
      }
      return pending.outcome;
    } finally {
      lock.unlock();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns whether the thread was interrupted. Its caller waits in a loop. */
  @SuppressWarnings("WaitNotInLoop")
  private boolean awaitGroup(long nanos) {
    try {
      groupEnded.awaitNanos(nanos);
      return false;
    } catch (InterruptedException interruption) {
      return true;
    }
  }

  private static CommitOutcome aborted(TarnException cause) {
    return new CommitOutcome.Rejected(List.of(new Conflict.Aborted(cause)));
  }

  /** Publishes the next group. Others can join the queue meanwhile. */
  private void lead() {
    List<Pending> group = new ArrayList<>();
    while (!waiting.isEmpty() && group.size() < MAX_GROUP) {
      group.add(waiting.remove());
    }
    publishing = true;
    lock.unlock();
    try {
      publish(group);
    } catch (RuntimeException | Error unforeseen) {
      giveUp(
          group.stream().filter(pending -> pending.outcome == null).toList(),
          TarnException.of(unforeseen));
    } finally {
      lock.lock();
      publishing = false;
      groupEnded.signalAll();
    }
  }

  private void publish(List<Pending> group) {
    try {
      conclude(group, CommitGroup::apply);
    } catch (RuntimeException | Error failure) {
      TarnException cause = TarnException.of(failure);
      group.forEach(pending -> pending.doubtful |= failure instanceof Database.DoubtfulCommit);
      boolean unavailable =
          cause.code() == ErrorCode.CONNECTION_FAILURE || cause.code() == ErrorCode.OBJECT_IN_USE;
      if (group.size() > 1 && !unavailable) {
        // One request may be at fault, and must not take the others with it.
        group.forEach(pending -> publish(List.of(pending)));
      } else if (group.get(0).doubtful) {
        settle(group, cause);
      } else {
        group.forEach(pending -> pending.outcome = aborted(cause));
      }
    }
  }

  private void settle(List<Pending> group, TarnException cause) {
    try {
      conclude(group, commits -> commits.abort(cause));
    } catch (Database.DoubtfulCommit | TarnException stillFailing) {
      giveUp(group, cause);
    }
  }

  private static void giveUp(List<Pending> group, TarnException cause) {
    group.forEach(
        pending -> pending.outcome = new CommitOutcome.Unknown(pending.request.operation(), cause));
  }

  private void conclude(List<Pending> group, Function<CommitGroup, List<CommitOutcome>> work) {
    List<CommitRequest> requests = group.stream().map(pending -> pending.request).toList();
    record Concluded(CommitGroup commits, long epoch, List<CommitOutcome> outcomes) {}
    Concluded concluded =
        database.repeat(
            sql -> {
              CommitGroup commits = new CommitGroup(sql, snapshots, turns, clock, requests);
              return new Concluded(commits, database.epoch(), work.apply(commits));
            });
    concluded.commits().advances().forEach(advance -> snapshots.follow(advance, concluded.epoch()));
    for (int i = 0; i < group.size(); i++) {
      group.get(i).outcome = concluded.outcomes().get(i);
    }
  }
}
