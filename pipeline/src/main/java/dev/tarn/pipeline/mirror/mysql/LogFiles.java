package dev.tarn.pipeline.mirror.mysql;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Map;

/** What a server tells of its binary log. */
record LogFiles(Server server) {
  static final int FIRST_OFFSET = 4;

  /** A file's name and an offset in it. */
  record Spot(String file, long offset) {}

  /** The file, the offset, and the databases that alone are logged, or are not. */
  List<String> status() {
    return server.rows(statusStatement()).stream()
        .findFirst()
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.WRONG_STATE,
                    "catalog \"%s\" keeps no binary log",
                    server.source().name()));
  }

  String statusStatement() {
    return !server.isMariaDb() && server.version() >= 802
        ? "SHOW BINARY LOG STATUS"
        : "SHOW MASTER STATUS";
  }

  /** The end of the last commit. Within a snapshot of MariaDB, the last that it holds. */
  Spot end() {
    if (server.isMariaDb()) {
      Map<String, String> status = server.pairs("SHOW STATUS LIKE 'binlog_snapshot_%'");
      return new Spot(
          requireNonNull(status.get("binlog_snapshot_file")),
          Long.parseLong(status.get("binlog_snapshot_position")));
    }
    List<String> status = status();
    return new Spot(status.get(0), Long.parseLong(status.get(1)));
  }

  /** The files that the server still has, each with its end. */
  List<Spot> all() {
    return server.rows("SHOW BINARY LOGS").stream()
        .map(row -> new Spot(row.get(0), Long.parseLong(row.get(1))))
        .toList();
  }

  /** Reads the head of the file, for its stamp. */
  Place placeOf(Spot spot) {
    try (LogReader reader = new LogReader(server, spot.file(), FIRST_OFFSET)) {
      return new Place(spot.file(), spot.offset(), awaitFormat(reader).stamp());
    }
  }

  boolean mayBeRead() {
    try (LogReader reader = new LogReader(server, status().get(0), FIRST_OFFSET)) {
      try {
        awaitFormat(reader);
        return true;
      } catch (TarnException failure) {
        if (reader.wasDenied()) {
          return false;
        }
        throw failure;
      }
    }
  }

  private static LogEvent awaitFormat(LogReader reader) {
    LogEvent event = reader.await();
    while (event.kind() != LogEvent.Kind.FORMAT) {
      event = reader.await();
    }
    return event;
  }

  /** Whether the place is in this very log, and has not been purged. */
  boolean has(Place place) {
    return all().stream()
        .anyMatch(
            end ->
                end.file().equals(place.file())
                    && end.offset() >= place.offset()
                    && placeOf(end).stamp().equals(place.stamp()));
  }

  long bytesAfter(Place place) {
    return all().stream()
        .filter(end -> Place.order(end.file(), end.offset()) > place.order())
        .mapToLong(end -> end.offset() - (end.file().equals(place.file()) ? place.offset() : 0))
        .sum();
  }
}
