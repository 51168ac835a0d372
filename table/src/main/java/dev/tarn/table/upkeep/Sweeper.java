package dev.tarn.table.upkeep;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.backup.Suspensions;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import dev.tarn.table.cleanup.Cleanup;
import dev.tarn.table.cleanup.Scope;
import dev.tarn.table.upkeep.Holdings.Holding;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Starts the lake's clean-up, on one node at a time. A node that has finished keeps the lease until
 * the next pass is due, so the nodes share one schedule.
 */
final class Sweeper {
  private static final String LEASE = "cleanup";
  private static final Duration USUAL_PAUSE = Duration.ofHours(1);
  private static final Duration LONGEST_PAUSE = Duration.ofDays(1);

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final Holdings holdings;
  private final String node;
  private final Window window;

  Sweeper(Warehouse warehouse, Holdings holdings, String node, Window window) {
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.holdings = holdings;
    this.node = node;
    this.window = window;
  }

  /** Makes a pass, if one is due. Returns whether that left garbage for another. */
  boolean sweep() {
    return window.isOpen(catalog.clock().instant())
        && !catalog.suspensions().has(Suspensions.Work.CLEANUP)
        && holdings.acquire(LEASE).map(this::sweep).orElse(false);
  }

  private boolean sweep(Holding holding) {
    Stopwatch watch = new Stopwatch(catalog.clock(), node, Optional.empty());
    long start = System.nanoTime();
    Cleanup.Outcome outcome;
    try (holding) {
      outcome = new Cleanup(warehouse).run(Scope.LAKE, holding.cancellation());
    } catch (RuntimeException | OutOfMemoryError thrown) {
      if (holdings.isStopped()) {
        catalog.leases().release(holding.lease());
      } else if (catalog.leases().renew(holding.lease(), USUAL_PAUSE)) {
        TarnException failure = TarnException.of(thrown);
        Instant retryAt = window.nextOpen(catalog.clock().instant().plus(USUAL_PAUSE));
        Upkeep.warn("clean-up", failure, retryAt);
        catalog
            .runs()
            .add(watch.failed(Run.Kind.CLEANUP, Optional.empty(), failure, Optional.of(retryAt)));
      }
      return false;
    }
    if (outcome.files() > 0 || outcome.commits() > 0) {
      catalog.runs().add(watch.cleaned(new Run.Volume(outcome.files(), outcome.bytes())));
    }
    if (outcome.more()) {
      catalog.leases().release(holding.lease());
    } else {
      catalog
          .leases()
          .renew(
              holding.lease(),
              pause(Duration.ofNanos(System.nanoTime() - start), outcome.heldBack()));
    }
    return outcome.more();
  }

  /**
   * A pass reads all of the lake's history, so it comes more rarely the longer it takes or the
   * longer nothing is committed.
   */
  private Duration pause(Duration took, boolean heldBack) {
    Duration idle =
        heldBack
            ? Duration.ZERO
            : Duration.between(catalog.chores().lastCommitAt(), catalog.clock().instant());
    Duration wanted = Collections.max(List.of(USUAL_PAUSE, idle, took.multipliedBy(20)));
    return Collections.min(List.of(wanted, LONGEST_PAUSE));
  }
}
