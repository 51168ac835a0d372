package dev.tarn.common;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets one thread stop the work that another does for one statement. */
public final class Cancellation {
  private static final long REPEAT_MILLIS = 20;

  private final Set<Runnable> interrupts = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Reason> reason = new AtomicReference<>();
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

  private volatile boolean disarmed;

  private record Reason(ErrorCode code, String message) {}

  /** Stops the work, which then fails with this code and message. */
  public void cancel(ErrorCode code, String message) {
    if (reason.compareAndSet(null, new Reason(code, message))) {
      if (interrupts.isEmpty()) {
        stopped.complete(true);
        return;
      }
      Thread thread = new Thread(this::interruptUntilIdle, "tarn-cancel");
      thread.setDaemon(true);
      thread.start();
    }
  }

  // An interrupt that falls between two engine calls is lost, so it is repeated.
  private void interruptUntilIdle() {
    while (!interrupts.isEmpty() && !disarmed) {
      interrupts.forEach(Runnable::run);
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(REPEAT_MILLIS));
    }
    stopped.complete(true);
  }

  /**
   * Runs an action, on any thread, once the work has been cancelled and is in no call of {@link
   * #during}. The work itself need not have noticed.
   */
  public void whenStopped(Runnable action) {
    Future<?> unused = stopped.thenRun(action);
  }

  /** Lets the rest of the work finish, whatever was or will be asked. */
  public void disarm() {
    disarmed = true;
  }

  /** Throws if the work was cancelled. Long loops call this. */
  public void check() {
    Reason why = reason.get();
    if (why != null && !disarmed) {
      throw new TarnException(why.code(), "%s", why.message());
    }
  }

  /** Runs a blocking call, which {@code interrupt} can stop from another thread. */
  public <T> T during(Runnable interrupt, Supplier<T> call) {
    interrupts.add(interrupt);
    try {
      check();
      return call.get();
    } catch (RuntimeException failure) {
      check();
      throw failure;
    } finally {
      interrupts.remove(interrupt);
    }
  }
}
