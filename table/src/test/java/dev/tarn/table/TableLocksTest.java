package dev.tarn.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class TableLocksTest {
  private static final List<ObjectId> TABLE = List.of(new ObjectId(7));

  private final TableLocks locks = new TableLocks();

  @Test
  void sharersThatOverlapWithoutEndLetAHolderIn() throws InterruptedException {
    AtomicInteger inside = new AtomicInteger();
    AtomicBoolean stop = new AtomicBoolean();
    CountDownLatch begun = new CountDownLatch(8);
    List<Thread> sharers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      // Commits to a slow disk, each of which outlasts several of the holder's polls.
      Duration commit = Duration.ofMillis(170 + 37 * i);
      Supplier<Integer> work =
          () -> {
            inside.incrementAndGet();
            begun.countDown();
            LockSupport.parkNanos(commit.toNanos());
            return inside.decrementAndGet();
          };
      sharers.add(
          new Thread(
              () -> {
                while (!stop.get()) {
                  locks.sharing(TABLE, new Cancellation(), work);
                }
              }));
    }
    sharers.forEach(Thread::start);
    try {
      begun.await();
      assertThat(holding(() -> holding(inside::get))).as("sharers beside the holder").isZero();
    } finally {
      stop.set(true);
      for (Thread sharer : sharers) {
        sharer.join();
      }
    }
  }

  private Integer holding(Supplier<Integer> work) {
    return locks.holding(TABLE, new Cancellation(), work);
  }
}
