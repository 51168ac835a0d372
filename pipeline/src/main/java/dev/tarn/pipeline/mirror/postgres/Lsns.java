package dev.tarn.pipeline.mirror.postgres;

import dev.tarn.pipeline.mirror.source.Position;
import org.postgresql.replication.LogSequenceNumber;

/** Places in the write-ahead log as positions. That of a transaction is the end of its commit. */
final class Lsns {
  private Lsns() {}

  static Position position(long lsn) {
    return new Position(lsn, LogSequenceNumber.valueOf(lsn).asString());
  }

  static Position position(String lsn) {
    return position(LogSequenceNumber.valueOf(lsn).asLong());
  }
}
