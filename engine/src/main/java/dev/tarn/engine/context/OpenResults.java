package dev.tarn.engine.context;

import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.TarnException;
import dev.tarn.duck.ForwardingRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Result;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A session's results whose rows are still being read. Each keeps clean-up off the files behind it.
 */
final class OpenResults {
  private final Set<Reading> open = ConcurrentHashMap.newKeySet();

  /** Throws if the statement's lease lapsed while it ran. */
  Result keeping(Result result, Reading statement) {
    try {
      statement.verify();
    } catch (RuntimeException failure) {
      result.rows().ifPresent(Rows::close);
      throw failure;
    }
    return new Result(
        result.command(),
        result.count(),
        result.rows().map(rows -> leased(rows, statement.share())));
  }

  private Rows leased(Rows rows, Reading reading) {
    open.add(reading);
    return new ForwardingRows(rows) {
      @Override
      public boolean next() {
        try {
          return rows.next();
        } catch (TarnException failure) {
          throw reading.explain(failure);
        }
      }

      @Override
      public void close() {
        try (reading) {
          rows.close();
        } finally {
          open.remove(reading);
        }
      }
    };
  }

  /** For the results that a client never closed. */
  void release() {
    open.forEach(Reading::close);
    open.clear();
  }
}
