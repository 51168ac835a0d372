package dev.tarn.rest.simulation;

import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** Time that passes only when it is told to. It also dates files, as a store would. */
final class SimulatedClock extends Clock {
  /**
   * Iceberg dates snapshots by the machine's clock, which so stays behind however slow a run is.
   */
  private static final Duration HEAD_START = Duration.ofMinutes(20);

  private final Instant start = Instant.now().plus(HEAD_START).truncatedTo(ChronoUnit.MINUTES);
  private volatile Instant now = start;

  private Instant latest = start;

  void advance(Duration time) {
    now = instant().plus(time);
    latest = now.isAfter(latest) ? now : latest;
  }

  /** The furthest that it has been. */
  Instant latest() {
    return latest;
  }

  void rewind() {
    now = start;
  }

  /** Gives a file that has just been written the simulated time. */
  void date(String location) {
    try {
      Files.setLastModifiedTime(LocalFiles.path(location), FileTime.from(now));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public Instant instant() {
    return now;
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    throw new UnsupportedOperationException("a lake reckons in UTC");
  }
}
