package dev.tarn.table.upkeep;

import dev.tarn.catalog.Leases;
import dev.tarn.catalog.Leases.Lease;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The leases under which a node is working, each with the means to stop that work. */
final class Holdings {
  static final Duration TERM = Duration.ofSeconds(20);

  private final Leases leases;
  private final String node;
  private final Set<Holding> held = ConcurrentHashMap.newKeySet();
  private volatile boolean stopped;

  /** Closing it ends the renewals. It does not release the lease. */
  final class Holding implements AutoCloseable {
    private final Lease lease;
    private final Cancellation cancellation = new Cancellation();

    private Holding(Lease lease) {
      this.lease = lease;
    }

    Lease lease() {
      return lease;
    }

    Cancellation cancellation() {
      return cancellation;
    }

    /** No renewal lands after this, where it would cut short a term that is set next. */
    @Override
    public synchronized void close() {
      held.remove(this);
    }

    private synchronized void renew() {
      if (held.contains(this) && !leases.renew(lease, TERM)) {
        TarnException lost = lease.lost();
        cancellation.cancel(lost.code(), String.valueOf(lost.getMessage()));
      }
    }
  }

  Holdings(Leases leases, String node) {
    this.leases = leases;
    this.node = node;
  }

  Optional<Holding> acquire(String name) {
    Optional<Holding> holding = leases.acquire(name, node, TERM).map(Holding::new);
    holding.ifPresent(held::add);
    if (stopped) {
      stop();
    }
    return holding;
  }

  /** Renews every lease, and stops the work under any that another has taken over. */
  void renew() {
    held.forEach(Holding::renew);
  }

  void stop() {
    stopped = true;
    held.forEach(
        holding -> holding.cancellation.cancel(ErrorCode.SHUTTING_DOWN, "the node is stopping"));
  }

  boolean isStopped() {
    return stopped;
  }
}
