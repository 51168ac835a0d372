package dev.tarn.common;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Repeats an action on a thread of its own, for work that waits on another program. */
public final class Heartbeat implements AutoCloseable {
  private final CountDownLatch closed = new CountDownLatch(1);

  /** The action must not throw. */
  public Heartbeat(Duration pause, Runnable action) {
    Thread thread = new Thread(() -> repeat(pause, action), "tarn-heartbeat");
    thread.setDaemon(true);
    thread.start();
  }

  private void repeat(Duration pause, Runnable action) {
    try {
      while (!closed.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
        action.run();
      }
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
