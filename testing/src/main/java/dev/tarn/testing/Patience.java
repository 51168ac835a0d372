package dev.tarn.testing;

import java.time.Duration;

/**
 * Waits for what happens in the background. {@code -Dpatience=10} gives up after so many seconds.
 */
public final class Patience {

  /** Long enough for a machine that is busy with other work. */
  public static final Duration LONGEST = Duration.ofSeconds(Integer.getInteger("patience", 120));

  private Patience() {}

  /** Repeats the assertions until they hold, or else throws their last failure. */
  public static void eventually(Checked assertions) throws Exception {
    for (long start = System.nanoTime(); ; pause()) {
      try {
        assertions.run();
        return;
      } catch (AssertionError notYet) {
        if (System.nanoTime() - start > LONGEST.toNanos()) {
          throw notYet;
        }
      }
    }
  }

  static void pause() throws InterruptedException {
    Thread.sleep(100);
  }

  /** Assertions. */
  @FunctionalInterface
  public interface Checked {
    void run() throws Exception;
  }
}
