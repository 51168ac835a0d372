package dev.tarn.engine;

import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.duck.Rows;
import dev.tarn.engine.context.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The work that a session is doing now, which a cancel request or a timeout can stop. */
final class Running {
  private final AtomicReference<@Nullable Work> current = new AtomicReference<>();

  /** One statement, from its start until its last row has been read. */
  final class Work implements AutoCloseable {
    private final Cancellation cancellation = new Cancellation();
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

    Cancellation cancellation() {
      return cancellation;
    }

    /** Ends the work now, or if the result has rows, when they are closed. */
    Result until(Result result) {
      if (result.rows().isEmpty()) {
        close();
      }
      return new Result(result.command(), result.count(), result.rows().map(this::watched));
    }

    // Several results can be open, and a cancel is meant for the one that was read last.
    private Rows watched(Rows rows) {
      return new Rows() {
        @Override
        public List<Column> columns() {
          return rows.columns();
        }

        @Override
        public boolean next() {
          current.set(Work.this);
          return rows.next();
        }

        @Override
        public VectorSchemaRoot batch() {
          return rows.batch();
        }

        @Override
        public void close() {
          Work.this.close();
          rows.close();
        }
      };
    }

    @Override
    public void close() {
      finished.complete(true);
      current.compareAndSet(this, null);
    }
  }

  Work start(Settings settings) {
    Work work = new Work();
    settings
        .statementTimeout()
        .ifPresent(
            limit -> {
              Future<?> unused =
                  work.finished
                      .completeOnTimeout(false, limit.toMillis(), TimeUnit.MILLISECONDS)
                      .thenAccept(
                          inTime -> {
                            if (!inTime) {
                              work.cancellation.cancel(
                                  ErrorCode.CANCELED,
                                  "canceling statement due to statement timeout");
                            }
                          });
            });
    current.set(work);
    return work;
  }

  void cancel(ErrorCode code, String message) {
    Work work = current.get();
    if (work != null) {
      work.cancellation.cancel(code, message);
    }
  }
}
