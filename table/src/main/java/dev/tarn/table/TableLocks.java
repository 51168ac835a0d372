package dev.tarn.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Queues this process's work on the same objects. It only saves work that would be rejected: what
 * is correct is decided by the commit, as it must be among several processes.
 */
final class TableLocks {
  private static final long POLL_MILLIS = 50;

  /**
   * After a wait of half a minute, work goes ahead without the lock, so nothing can wait for ever.
   */
  private static final int MAX_POLLS = 600;

  /**
   * Whoever waits for a side holds {@code queue}. A wait pauses to look for a cancellation, and
   * else new sharers would slip past a holder each time, without end.
   */
  private record Locks(ReentrantLock queue, ReentrantReadWriteLock sides) {}

  private final Cache<ObjectId, Locks> locks =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  /** Runs work while it holds the objects, which it takes in the order of their ids. */
  <T> T holding(Collection<ObjectId> objects, Cancellation cancellation, Supplier<T> work) {
    return locking(objects, ReentrantReadWriteLock::writeLock, cancellation, work);
  }

  /** Runs work beside others that share the objects, and while nobody holds them. */
  <T> T sharing(Collection<ObjectId> objects, Cancellation cancellation, Supplier<T> work) {
    return locking(objects, ReentrantReadWriteLock::readLock, cancellation, work);
  }

  private <T> T locking(
      Collection<ObjectId> objects,
      Function<ReentrantReadWriteLock, Lock> side,
      Cancellation cancellation,
      Supplier<T> work) {
    // A side does not keep its pair, and so its place in the cache, alive.
    Deque<Locks> held = new ArrayDeque<>();
    try {
      for (ObjectId object :
          objects.stream().sorted(Comparator.comparingLong(ObjectId::value)).toList()) {
        Locks own =
            locks.get(
                object,
                unused -> new Locks(new ReentrantLock(true), new ReentrantReadWriteLock(true)));
        if (!own.sides().isWriteLockedByCurrentThread() && await(own.queue(), cancellation)) {
          try {
            if (await(side.apply(own.sides()), cancellation)) {
              held.push(own);
            }
          } finally {
            own.queue().unlock();
          }
        }
      }
      return work.get();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new TarnException(ErrorCode.CANCELED, "the statement was interrupted")
          .causedBy(interrupted);
    } finally {
      held.forEach(own -> side.apply(own.sides()).unlock());
    }
  }

  private static boolean await(Lock lock, Cancellation cancellation) throws InterruptedException {
    for (int poll = 0; poll < MAX_POLLS; poll++) {
      if (lock.tryLock(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        return true;
      }
      cancellation.check();
    }
    return false;
  }
}
