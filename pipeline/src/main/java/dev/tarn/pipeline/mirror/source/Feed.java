package dev.tarn.pipeline.mirror.source;

import java.time.Duration;

/** The changes of some tables, as they happen. One thread at a time calls it. */
public interface Feed extends AutoCloseable {
  /**
   * Delivers a bounded number of changes on the calling thread, and may stop within a transaction.
   * If there are none it waits, for so long at most. It is not called while the mirror commits,
   * which may take minutes, and meanwhile the feed holds bounded memory and keeps its connection.
   */
  void poll(Changes changes, Duration patience);

  /**
   * The lake has stored this position durably, so the source may forget its log up to there. It is
   * one that this feed has delivered, or began at. The source is told of no other.
   */
  void confirm(Position position);

  @Override
  void close();
}
