package dev.tarn.table.cleanup;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What storage refused to list or to delete during a run. That only leaves garbage, so the run does
 * all the rest before it fails.
 */
final class Setbacks {
  private final AtomicReference<@Nullable TarnException> first = new AtomicReference<>();

  /**
   * Whether a failure is about one file or folder, and not about a store, the database or the
   * statement.
   */
  static boolean isRefusal(TarnException failure) {
    return failure.code() == ErrorCode.IO_ERROR;
  }

  /** Returns false if storage refused. */
  @CanIgnoreReturnValue
  boolean attempt(Runnable request) {
    try {
      request.run();
      return true;
    } catch (TarnException failure) {
      if (!isRefusal(failure)) {
        throw failure;
      }
      first.compareAndSet(null, failure);
      return false;
    }
  }

  /** For a dry run, which does not know all that would go if it could not list a folder. */
  void requireNone() {
    TarnException failure = first.get();
    if (failure != null) {
      throw failure;
    }
  }

  /** For a run that has done all else. */
  void report() {
    TarnException failure = first.get();
    if (failure != null) {
      throw new TarnException(
              failure.code(), "clean-up has left some files: %s", failure.getMessage())
          .withDetail("It has done the rest, and tries these again in its next run.")
          .causedBy(failure);
    }
  }
}
