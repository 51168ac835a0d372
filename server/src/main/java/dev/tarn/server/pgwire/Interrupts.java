package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Session;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What other threads ask of a connection: to drop its work, or to end. A request is remembered,
 * because the session forgets one that falls between two statements.
 */
final class Interrupts {
  private record Reason(ErrorCode code, String message) {
    TarnException error() {
      return new TarnException(code, "%s", message);
    }
  }

  private @Nullable Session working;
  private volatile @Nullable Reason cancelled;
  private volatile @Nullable Reason ended;

  /** The session starts on, or goes on with, what the client has sent. */
  synchronized void work(Session session) {
    working = session;
  }

  /** The client has its answers, so a request to cancel comes too late. */
  synchronized void rest() {
    working = null;
    cancelled = null;
  }

  synchronized boolean isWorking() {
    return working != null;
  }

  synchronized void cancel() {
    if (working != null) {
      cancelled = new Reason(ErrorCode.CANCELED, "canceling statement due to user request");
      deliver();
    }
  }

  synchronized void end(ErrorCode code, String message) {
    if (ended == null) {
      ended = new Reason(code, message);
    }
    deliver();
  }

  /** Passes on the request, if one stands. */
  synchronized void deliver() {
    Reason reason = standing();
    if (working != null && reason != null) {
      working.cancel(reason.code(), reason.message());
    }
  }

  /** Throws if the work should stop. */
  void check() {
    Reason reason = standing();
    if (reason != null) {
      throw reason.error();
    }
  }

  /** Why the connection must end, if it must. */
  Optional<TarnException> ending() {
    return Optional.ofNullable(ended).map(Reason::error);
  }

  private @Nullable Reason standing() {
    return ended != null ? ended : cancelled;
  }
}
