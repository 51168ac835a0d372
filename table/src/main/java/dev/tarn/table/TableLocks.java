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
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Queues this process's work on the same objects. It only saves work that would be rejected: what
 * is correct is decided by the commit, as it must be among several processes.
 */
final class TableLocks {
  private static final long POLL_MILLIS = 50;

  /** After half a minute, work goes ahead without the lock, so nothing can wait for ever. */
  private static final int MAX_POLLS = 600;

  private final Cache<ObjectId, ReentrantReadWriteLock> locks =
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
    Deque<ReentrantReadWriteLock> held = new ArrayDeque<>();
    try {
      for (ObjectId object :
          objects.stream().sorted(Comparator.comparingLong(ObjectId::value)).toList()) {
        ReentrantReadWriteLock lock = locks.get(object, unused -> new ReentrantReadWriteLock(true));
        for (int poll = 0; poll < MAX_POLLS; poll++) {
          if (side.apply(lock).tryLock(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            held.push(lock);
            break;
          }
          cancellation.check();
        }
      }
      return work.get();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new TarnException(ErrorCode.CANCELED, "the statement was interrupted")
          .causedBy(interrupted);
    } finally {
      held.forEach(lock -> side.apply(lock).unlock());
    }
  }
}
