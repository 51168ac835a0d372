package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The open connections: how many there may be, and the keys by which their queries are cancelled.
 */
final class Roster {
  /** Counted apart, so that those who never log in take no place from those who do. */
  static final int MAX_LOGGING_IN = 1000;

  private final int maxLoggedIn;
  private final SecureRandom random = new SecureRandom();
  private final Set<PgConnection> loggingIn = new HashSet<>();
  private final Set<PgConnection> loggedIn = new HashSet<>();
  private final Map<PgConnection, CancelKey> keys = new HashMap<>();

  /** What a client must show, on another connection, to cancel its query. */
  record CancelKey(int processId, int secret) {}

  Roster(int maxLoggedIn) {
    this.maxLoggedIn = maxLoggedIn;
  }

  synchronized void enter(PgConnection connection) {
    if (loggingIn.size() >= MAX_LOGGING_IN) {
      throw new TarnException(
          ErrorCode.TOO_MANY_CONNECTIONS,
          "too many clients are logging in: the limit is %d",
          MAX_LOGGING_IN);
    }
    loggingIn.add(connection);
  }

  /** Gives a place to a client that has proved who it is. */
  synchronized void admit(PgConnection connection) {
    if (loggedIn.size() >= maxLoggedIn) {
      throw new TarnException(
              ErrorCode.TOO_MANY_CONNECTIONS,
              "too many clients already: the limit is %d",
              maxLoggedIn)
          .withHint("Close a connection, or raise --max-connections.");
    }
    loggingIn.remove(connection);
    loggedIn.add(connection);
  }

  synchronized CancelKey keyFor(PgConnection connection, int processId) {
    CancelKey key = new CancelKey(processId, random.nextInt());
    keys.put(connection, key);
    return key;
  }

  synchronized void leave(PgConnection connection) {
    loggingIn.remove(connection);
    loggedIn.remove(connection);
    keys.remove(connection);
    notifyAll();
  }

  synchronized Optional<PgConnection> holderOf(CancelKey key) {
    return keys.entrySet().stream()
        .filter(entry -> entry.getValue().equals(key))
        .map(Map.Entry::getKey)
        .findAny();
  }

  synchronized List<PgConnection> connections() {
    return Stream.concat(loggingIn.stream(), loggedIn.stream()).toList();
  }

  /** Returns whether every connection has left in time. */
  synchronized boolean awaitEmpty(Duration limit) throws InterruptedException {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!loggingIn.isEmpty() || !loggedIn.isEmpty()) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }
}
