package dev.tarn.table.storage;

import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs requests side by side, since an object store is slow for each and fast for many. */
public final class Parallel {
  private static final int WIDTH = 12;
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "tarn-storage");
            thread.setDaemon(true);
            return thread;
          });

  private Parallel() {}

  /**
   * The calling thread works too. After a failure or a cancellation nothing more starts, and what
   * has started ends before this throws.
   */
  public static <T> void forEach(
      Collection<T> items, Cancellation cancellation, Consumer<T> action) {
    Queue<T> waiting = new ConcurrentLinkedQueue<>(items);
    AtomicReference<@Nullable Throwable> first = new AtomicReference<>();
    Runnable worker =
        () -> {
          try {
            for (T item = waiting.poll(); item != null; item = waiting.poll()) {
              cancellation.check();
              action.accept(item);
            }
          } catch (RuntimeException | Error failure) {
            waiting.clear();
            first.compareAndSet(null, failure);
          }
        };
    List<CompletableFuture<Void>> others = new ArrayList<>();
    for (int i = 1; i < Math.min(WIDTH, items.size()); i++) {
      others.add(CompletableFuture.runAsync(worker, THREADS));
    }
    worker.run();
    others.forEach(CompletableFuture::join);
    Throwable failure = first.get();
    if (failure != null) {
      throw TarnException.of(failure);
    }
  }
}
