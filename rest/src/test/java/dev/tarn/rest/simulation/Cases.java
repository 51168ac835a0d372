package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Plays independent cases on all cores, each in a folder of its own. */
final class Cases {
  private static final int MAX_FAILURES = Integer.getInteger("failures", 3);

  /** Faults are injected at the calls, so waiting for a real disk would prove nothing. */
  private static final Path MEMORY = Path.of("/dev/shm");

  private Cases() {}

  static <T> void play(List<T> cases, BiConsumer<T, Path> player) throws InterruptedException {
    play(cases, MAX_FAILURES, player);
  }

  /** Fails with the first few failures, and does not go on after them. */
  static <T> void play(List<T> cases, int maxFailures, BiConsumer<T, Path> player)
      throws InterruptedException {
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    ExecutorService pool =
        Executors.newFixedThreadPool(
            Integer.getInteger("threads", Runtime.getRuntime().availableProcessors()));
    for (T each : cases) {
      pool.execute(
          () -> {
            try {
              if (failures.size() < maxFailures) {
                inNewFolder(folder -> player.accept(each, folder));
              }
            } catch (IOException | RuntimeException | Error failure) {
              failures.add(failure);
            }
          });
    }
    pool.shutdown();
    assertThat(pool.awaitTermination(1, TimeUnit.DAYS)).isTrue();
    if (!failures.isEmpty()) {
      throw new AssertionError(
          failures.stream().map(Throwable::toString).collect(joining("\n\n")), failures.peek());
    }
  }

  private static void inNewFolder(Consumer<Path> work) throws IOException {
    Path folder =
        Files.isWritable(MEMORY)
            ? Files.createTempDirectory(MEMORY, "tarn")
            : Files.createTempDirectory("tarn");
    try {
      work.accept(folder.toRealPath());
    } finally {
      Storage.discardFolder(folder);
    }
  }
}
