package dev.tarn.catalog.store;

import dev.tarn.common.TarnException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * For how long the database has been out of reach. All callers share one patience, so that during a
 * long outage each fails after one try instead of waiting anew.
 */
final class Outage {
  private static final Logger LOG = LoggerFactory.getLogger(Outage.class);

  private final long patience;
  private volatile boolean ongoing;

  private long began;
  private long lastSeen;

  Outage(Duration patience) {
    this.patience = patience.toNanos();
  }

  /**
   * Notes the failure of a try that began at {@code tried}, and returns whether to go on waiting.
   */
  synchronized boolean isWorthWaiting(long tried, StoreException failure) {
    // After a long silence this is most likely another outage.
    if (!ongoing || tried - lastSeen > patience) {
      LOG.warn("Lost the connection: {}", TarnException.of(failure).getMessage());
      began = tried;

      ongoing = true;
    }
    lastSeen = System.nanoTime();
    return lastSeen - began < patience;
  }

  void end() {
    if (ongoing) {
      ongoing = false;
    }
  }

  boolean isOngoing() {
    return ongoing;
  }
}
