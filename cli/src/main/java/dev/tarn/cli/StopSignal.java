package dev.tarn.cli;

import java.util.List;
import java.util.concurrent.Semaphore;
import org.jline.utils.Signals;

/** Makes SIGTERM and Ctrl-C a request to finish, after which the program exits with status 0. */
final class StopSignal {
  private final Semaphore received = new Semaphore(0);

  private StopSignal() {}

  static StopSignal listen() {
    StopSignal stop = new StopSignal();
    for (String name : List.of("TERM", "INT")) {
      Signals.register(
          name,
          () -> {
            // Whoever asks a second time does not want to wait.
            Signals.registerDefault(name);
            stop.received.release();
          });
    }
    return stop;
  }

  void await() {
    received.acquireUninterruptibly();
  }
}
