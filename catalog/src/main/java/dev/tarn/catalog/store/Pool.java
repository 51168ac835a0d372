package dev.tarn.catalog.store;

import dev.tarn.common.ErrorCode;
import java.time.Duration;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A bounded number of connections. The thread that needs a new one makes it, and so learns why not.
 */
final class Pool {
  private final Store store;
  private final Semaphore places;
  private final Deque<Link> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  Pool(Store store, int size) {
    this.store = store;
    this.places = new Semaphore(size, true);
  }

  /** Waits for a turn. Returns false if none came in time. */
  boolean enter(Duration wait) {
    // Work that has begun is finished, so an interrupt is left for the caller to act on.
    boolean interrupted = Thread.interrupted();
    try {
      return places.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException interruption) {
      interrupted = true;
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  void leave() {
    places.release();
  }

  /** Lends a connection to one whose turn it is. After a fault, it is in no known state. */
  <T> T use(Function<Link, T> work) {
    if (closed) {
      throw new StoreException(store, Fault.of(ErrorCode.SHUTTING_DOWN, "the lake is closed"));
    }
    Link link = Objects.requireNonNullElseGet(idle.poll(), () -> new Link(store));
    boolean sound = true;
    try {
      return work.apply(link);
    } catch (StoreException | Error failure) {
      sound = false;
      link.close();
      throw failure;
    } finally {
      if (sound) {
        idle.push(link);
      }
      if (closed) {
        closeIdle();
      }
    }
  }

  void closeIdle() {
    for (Link link = idle.poll(); link != null; link = idle.poll()) {
      link.close();
    }
  }

  void close() {
    closed = true;
    closeIdle();
  }
}
