package dev.tarn.table.upkeep;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Leases;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Runs;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.catalog.audit.AuditEvent;
import dev.tarn.catalog.backup.Suspensions;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Drops the branches whose time to live has passed. Each drop, its audit record and its run are one
 * transaction, which reads the time anew, so a renewal either wins whole or finds the branch gone.
 */
public final class BranchExpiry {
  private static final String LEASE = "branch expiry";
  private static final Actor UPKEEP =
      new Actor(
          Optional.empty(),
          Optional.empty(),
          Optional.empty(),
          "upkeep",
          Optional.empty(),
          Optional.empty());

  private final Catalog catalog;
  private final String node;

  public BranchExpiry(Catalog catalog, String node) {
    this.catalog = catalog;
    this.node = node;
  }

  /** For a user's statement, which waits for no lease. Returns the branches that went. */
  public List<Ref> dropFor(Actor actor, Cancellation cancellation) {
    return drop(catalog.refs().expired(), actor, Optional.empty(), cancellation);
  }

  /** Does nothing while another node is at it. A lake at rest costs one look at an index. */
  void dropUnderLease(Holdings holdings) {
    List<Ref> due = catalog.refs().expired();
    if (!due.isEmpty() && !catalog.suspensions().has(Suspensions.Work.CLEANUP)) {
      holdings.acquire(LEASE).ifPresent(holding -> dropUnder(holding, due, holdings));
    }
  }

  private void dropUnder(Holdings.Holding holding, List<Ref> due, Holdings holdings) {
    try (holding) {
      drop(due, UPKEEP, Optional.of(holding.lease()), holding.cancellation());
    } catch (TarnException failure) {
      // Work that was stopped or taken over has not failed, and stays due for whoever comes next.
      if (!holdings.isStopped() && catalog.leases().isHeld(holding.lease())) {
        throw failure;
      }
    } finally {
      catalog.leases().release(holding.lease());
    }
  }

  private List<Ref> drop(
      List<Ref> due, Actor actor, Optional<Leases.Lease> lease, Cancellation cancellation) {
    List<Ref> dropped = new ArrayList<>();
    for (Ref branch : due) {
      cancellation.check();
      Stopwatch watch = new Stopwatch(catalog.clock(), node, actor.actingRole());
      AuditEvent event = eventOf(branch, actor);
      Consumer<Sql> record =
          sql -> {
            if (lease.isPresent() && !lease.get().isHeld(sql)) {
              throw lease.get().lost();
            }
            event.writeCommitted(sql, Optional.empty());
            Runs.add(sql, watch.expired(), branch.branch());
          };
      if (catalog.refs().dropExpired(branch, record)) {
        dropped.add(branch);
      }
    }
    return dropped;
  }

  private AuditEvent eventOf(Ref branch, Actor actor) {
    return new AuditEvent(
        catalog.audit().act(actor, Optional.of(branch.name()), Optional.empty()),
        AuditEvent.Kind.WRITE,
        true,
        Optional.empty(),
        List.of(new AuditEvent.Touched(Quoting.identifierIfNeeded(branch.name()), true)),
        Optional.of("dropped the branch, whose time to live had passed"),
        Optional.empty(),
        Optional.empty());
  }
}
