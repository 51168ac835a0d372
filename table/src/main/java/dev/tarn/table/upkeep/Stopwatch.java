package dev.tarn.table.upkeep;

import dev.tarn.catalog.Run;
import dev.tarn.common.TarnException;
import dev.tarn.table.Rewriter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Times one piece of upkeep, and makes its record. */
final class Stopwatch {
  private final String node;
  private final Optional<String> requestedBy;
  private final Instant startedAt;
  private final long startNanos = System.nanoTime();

  Stopwatch(Clock clock, String node, Optional<String> requestedBy) {
    this.node = node;
    this.requestedBy = requestedBy;
    this.startedAt = clock.instant();
  }

  Run done(Run.Kind kind, Run.Subject subject, Rewriter.Work work) {
    Run.Cost cost =
        new Run.Cost(
            Optional.of(work.commit()),
            new Run.Volume(work.filesRead(), work.bytesRead()),
            new Run.Volume(work.filesWritten(), work.bytesWritten()),
            Run.Volume.NONE);
    return run(kind, Optional.of(subject), cost, Optional.empty(), Optional.empty());
  }

  /** Work that other commits made pointless, so that it has no commit. */
  Run overtaken(Run.Kind kind, Run.Subject subject, Optional<Instant> retryAt) {
    return run(kind, Optional.of(subject), Run.Cost.NONE, Optional.empty(), retryAt);
  }

  Run cleaned(Run.Volume deleted) {
    Run.Cost cost = new Run.Cost(Optional.empty(), Run.Volume.NONE, Run.Volume.NONE, deleted);
    return run(Run.Kind.CLEANUP, Optional.empty(), cost, Optional.empty(), Optional.empty());
  }

  Run backedUp(long bytes) {
    Run.Cost cost =
        new Run.Cost(Optional.empty(), Run.Volume.NONE, new Run.Volume(1, bytes), Run.Volume.NONE);
    return run(Run.Kind.BACKUP, Optional.empty(), cost, Optional.empty(), Optional.empty());
  }

  Run expired() {
    return run(
        Run.Kind.EXPIRE_BRANCH,
        Optional.empty(),
        Run.Cost.NONE,
        Optional.empty(),
        Optional.empty());
  }

  Run failed(
      Run.Kind kind,
      Optional<Run.Subject> subject,
      TarnException failure,
      Optional<Instant> retryAt) {
    return run(
        kind, subject, Run.Cost.NONE, Optional.of(String.valueOf(failure.getMessage())), retryAt);
  }

  private Run run(
      Run.Kind kind,
      Optional<Run.Subject> subject,
      Run.Cost cost,
      Optional<String> error,
      Optional<Instant> retryAt) {
    return new Run(
        kind,
        subject,
        node,
        requestedBy,
        startedAt,
        Duration.ofNanos(System.nanoTime() - startNanos),
        cost,
        error,
        retryAt);
  }
}
