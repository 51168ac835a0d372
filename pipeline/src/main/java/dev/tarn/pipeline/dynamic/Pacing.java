package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.Catalog;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.pipeline.run.Worker;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Refreshes a dynamic table early enough for its rows to be no older than its target lag. */
final class Pacing implements Worker {

  private static final Duration LEAST_PAUSE = Duration.ofMillis(50);
  private static final Duration FOREVER = Duration.ofDays(1);

  /** The classes of SQLSTATE that no change of rows can mend. */
  private static final Set<String> LASTING = Set.of("0A", "28", "2B", "3F", "42");

  private final Assignment assignment;
  private final Catalog catalog;
  private final Clock clock;
  private final Optional<Duration> lag;
  private Instant checkedAt = Instant.EPOCH;
  private Duration lastTook = Duration.ZERO;

  Pacing(Assignment assignment) {
    this.assignment = assignment;
    this.catalog = assignment.lake().resources().catalog();
    this.clock = assignment.lake().resources().clock();
    this.lag = Definition.of(assignment.pipeline()).lag().length();
  }

  @Override
  public Duration step() {
    if (lag.isEmpty()) {
      return FOREVER;
    }
    // A user, or a table downstream, may have refreshed it meanwhile.
    Position.of(catalog.pipelines(), assignment.pipeline().id())
        .map(stored -> stored.position().time())
        .filter(checkedAt::isBefore)
        .ifPresent(time -> checkedAt = time);
    if (pause().compareTo(LEAST_PAUSE) < 0) {
      Instant start = clock.instant();
      refresh();
      checkedAt = start;
      lastTook = Duration.between(start, clock.instant());
    }
    return Collections.max(List.of(pause(), LEAST_PAUSE));
  }

  /** It leaves a quarter of the lag, and twice the time of the last refresh, for the next. */
  private Duration pause() {
    Duration period =
        lag.orElseThrow().multipliedBy(3).dividedBy(4).minus(lastTook.multipliedBy(2));
    return period.minus(Duration.between(checkedAt, clock.instant()).abs());
  }

  private void refresh() {
    try (Chain chain =
        new Chain(assignment.lake(), catalog.readers().begin(), assignment.cancellation())) {
      chain.refresh(assignment.pipeline(), assignment.fences(), Optional.empty());
    } catch (TarnException failure) {
      if (!LASTING.contains(failure.code().sqlState().substring(0, 2))) {
        throw failure;
      }
      throw new Halt(
          failure.hint().isPresent()
              ? failure
              : failure.withHint(
                  "Mend that and run ALTER DYNAMIC TABLE … RESUME, or change the query with CREATE OR REPLACE DYNAMIC TABLE."));
    }
  }
}
