package dev.tarn.files.load;

import dev.tarn.duck.DuckSession;
import dev.tarn.files.LoadObserver;
import dev.tarn.files.read.ReadContext;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.duckdb.DuckDBPreparedStatement;

/** Reports how far a session's queries have come, from a thread of its own. */
final class QueryWatch {
  private static final long INTERVAL_MILLIS = 100;

  private QueryWatch() {}

  static <T> T during(String step, ReadContext context, Supplier<T> work) {
    DuckSession session = context.session();
    session.execute("SET enable_progress_bar = true");
    session.execute("SET enable_progress_bar_print = false");
    // Any statement tells the progress of whatever its connection runs.
    DuckDBPreparedStatement probe =
        session.call(connection -> (DuckDBPreparedStatement) connection.createStatement());
    CountDownLatch done = new CountDownLatch(1);
    Thread watcher =
        new Thread(() -> watch(probe, done, step, context.observer()), "tarn-progress");
    watcher.setDaemon(true);
    watcher.start();
    try {
      return work.get();
    } finally {
      done.countDown();
      try {
        watcher.join();
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void watch(
      DuckDBPreparedStatement probe, CountDownLatch done, String step, LoadObserver observer) {
    try {
      do {
        observer.progress(step, Math.max(0, probe.getQueryProgress().getPercentage() / 100));
      } while (!done.await(INTERVAL_MILLIS, TimeUnit.MILLISECONDS));
    } catch (SQLException | InterruptedException stopped) {
      // The load goes on without a progress report.
    }
  }
}
