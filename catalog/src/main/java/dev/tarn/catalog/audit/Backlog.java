package dev.tarn.catalog.audit;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * The records that are not stored yet, in their order. One leaves only after it has been stored,
 * and storing it twice changes nothing.
 */
final class Backlog {
  /** In SQLite a batch holds up commits, so it is kept to a few milliseconds. */
  private static final int BATCH = 256;

  /** About 30 MB of memory, or 30,000 short records. */
  private static final long CAPACITY = 16 << 20;

  private static final int WEIGHT_OF_A_RECORD = 500;

  private record Item(Consumer<Sql> write, int weight) {}

  private final Database database;
  private final Queue<Item> items = new ConcurrentLinkedQueue<>();
  private final AtomicLong added = new AtomicLong();
  private final AtomicLong stored = new AtomicLong();
  private final Lock storing = new ReentrantLock(true);

  Backlog(Database database) {
    this.database = database;
  }

  /** It never waits, since what it records has happened. See {@link #isFull}. */
  synchronized void add(int characters, Consumer<Sql> write) {
    items.add(new Item(write, WEIGHT_OF_A_RECORD + characters));
    added.addAndGet(WEIGHT_OF_A_RECORD + characters);
  }

  /** Whether new work must wait for {@link #store}. */
  boolean isFull() {
    return added.get() - stored.get() >= CAPACITY;
  }

  /** Stores all that was added before this call, or throws. */
  void store() {
    for (long goal = added.get(); stored.get() < goal; ) {
      storing.lock();
      try {
        if (stored.get() < goal) {
          storeBatch();
        }
      } finally {
        storing.unlock();
      }
    }
  }

  private void storeBatch() {
    List<Item> batch = items.stream().limit(BATCH).toList();
    database.aside(sql -> batch.forEach(item -> item.write().accept(sql)));
    batch.forEach(unused -> stored.addAndGet(items.remove().weight()));
  }
}
