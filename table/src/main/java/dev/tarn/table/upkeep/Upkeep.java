package dev.tarn.table.upkeep;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Chore;
import dev.tarn.catalog.Chore.Lane;
import dev.tarn.catalog.Chores.Settlement;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.TailRef;
import dev.tarn.catalog.backup.Suspensions;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.table.Job;
import dev.tarn.table.Warehouse;
import dev.tarn.table.tail.TailLimits;
import dev.tarn.table.upkeep.Holdings.Holding;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's share of the lake's chores. It has no thread and no state but its leases: all that is
 * due is in the catalog, and {@link UpkeepService} or a test decides when to look.
 */
public final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final int PAGE = 256;
  private static final int MOST_ROUNDS = 10_000;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final Clock clock;
  private final String node;
  private final Window window;
  private final Holdings holdings;
  private final Sweeper sweeper;

  /** Where and how fast a rewrite runs. */
  record Throttle(Supplier<Optional<Duck>> duck, Function<Cancellation, Runnable> pacer) {
    static final Throttle NONE = new Throttle(Optional::empty, unused -> () -> {});
  }

  public Upkeep(Warehouse warehouse, String node, Window window) {
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.clock = catalog.clock();
    this.node = node;
    this.window = window;
    this.holdings = new Holdings(catalog.leases(), node);
    this.sweeper = new Sweeper(warehouse, holdings, node, window);
  }

  public Upkeep(Warehouse warehouse, String node) {
    this(warehouse, node, Window.ALWAYS);
  }

  /**
   * Does, on this thread and at full speed, all that is due by the lake's clock. A job's failure is
   * recorded, and tried again later. It throws only if the catalog itself fails.
   */
  public void runDue() {
    // Only a running service hears of a tail that fills up after its chore was put off.
    flush(catalog.chores().postponed(Lane.FLUSH, MOST_ROUNDS));
    expireBranches();
    boolean more = true;
    for (int round = 0; more && round < MOST_ROUNDS; round++) {
      more = flush(List.of());
      more |= compact(Throttle.NONE);
      more = more || sweeper.sweep();
    }
  }

  /** Takes a backup to the warehouse, if one is due by the lake's clock. */
  public void backUpIfDue() {
    new BackupSchedule(warehouse, holdings, node).runIfDue();
  }

  void expireBranches() {
    new BranchExpiry(catalog, node).dropUnderLease(holdings);
  }

  Sweeper sweeper() {
    return sweeper;
  }

  Holdings holdings() {
    return holdings;
  }

  /**
   * Looks at the tables that have changed, or whose tails have come of age or are among the {@code
   * full}. Returns whether more may be due at once.
   */
  boolean flush(List<Chore> full) {
    return round(
        Lane.FLUSH,
        full,
        (chore, target, edits) -> {
          edits.add(
              settlement ->
                  settlement.handOver(chore, Lane.COMPACTION, chore.commit(), clock.instant()));
          TailRef tail = target.table().tailRef();
          TailLimits limits = target.table().tailLimits();
          Instant ofAge = tail.since().plus(limits.age());
          if (tail.isEmpty()) {
            return Agenda.NOTHING;
          }
          return limits.fill(tail) >= 1 || !ofAge.isAfter(clock.instant())
              ? Agenda.now(Task.flush(warehouse, target))
              : Agenda.lookAt(ofAge);
        },
        Throttle.NONE);
  }

  /** Does one job for each table that needs any. Returns whether more may be due at once. */
  boolean compact(Throttle throttle) {
    return round(
        Lane.COMPACTION,
        List.of(),
        (chore, target, edits) -> Agenda.of(warehouse, target, window, clock.instant()),
        throttle);
  }

  /**
   * What a chore is attended with.
   *
   * @param reading keeps clean-up from the files that it finds
   * @param edits what is yet to be settled, of this chore and those before it
   */
  private record Turn(
      Chore chore, Reading reading, Throttle throttle, List<Consumer<Settlement>> edits) {}

  @FunctionalInterface
  private interface Look {
    Agenda at(Chore chore, Target target, List<Consumer<Settlement>> edits);
  }

  /** Chores that need no work are settled together, in one transaction. */
  private boolean round(Lane lane, List<Chore> urgent, Look look, Throttle throttle) {
    List<Chore> due = catalog.chores().due(lane, PAGE);
    Map<String, Chore> chores = new LinkedHashMap<>();
    Stream.concat(urgent.stream(), due.stream())
        .forEach(chore -> chores.putIfAbsent(chore.leaseName(), chore));
    if (!chores.isEmpty() && catalog.suspensions().has(Suspensions.Work.CLEANUP)) {
      return false;
    }
    List<Consumer<Settlement>> edits = new ArrayList<>();
    boolean worked = false;
    for (Chore chore : chores.values()) {
      if (!holdings.isStopped()) {
        try (Reading reading = catalog.readers().begin()) {
          worked |= attend(new Turn(chore, reading, throttle, edits), look);
        }
      }
    }
    settle(edits);
    return worked || due.size() == PAGE;
  }

  private void settle(List<Consumer<Settlement>> edits) {
    if (!edits.isEmpty()) {
      catalog.chores().settle(settlement -> edits.forEach(edit -> edit.accept(settlement)));
      edits.clear();
    }
  }

  /** Returns whether it committed anything. */
  private boolean attend(Turn turn, Look look) {
    Chore chore = turn.chore();
    List<Consumer<Settlement>> edits = turn.edits();
    Stopwatch watch = new Stopwatch(clock, node, Optional.empty());
    Optional<Target> target;
    Agenda agenda;
    try {
      target = Target.find(warehouse, chore.branch(), chore.table()).filter(Target::isAutomatic);
      agenda = target.map(found -> look.at(chore, found, edits)).orElse(Agenda.NOTHING);
    } catch (RuntimeException | OutOfMemoryError failure) {
      edits.add(backOff(chore, Run.Kind.PLAN, watch, TarnException.of(failure)));
      return false;
    }
    if (agenda.task().isEmpty()) {
      edits.add(
          settlement ->
              agenda
                  .nextLook()
                  .ifPresentOrElse(
                      time -> settlement.postpone(chore, time), () -> settlement.finish(chore)));
      return false;
    }
    return holdings
        .acquire(chore.leaseName())
        .map(holding -> work(turn, target.orElseThrow(), agenda.task().orElseThrow(), holding))
        .orElse(false);
  }

  private boolean work(Turn turn, Target target, Task task, Holding holding) {
    Chore chore = turn.chore();
    Throttle throttle = turn.throttle();
    Stopwatch watch = new Stopwatch(clock, node, Optional.empty());
    boolean committed = false;
    Consumer<Settlement> ending;
    try (holding) {
      Run.Subject subject = target.subject();
      if (task.rewrites()) {
        // It counts as failed until it ends, or a rewrite that kills its node would soon kill the
        // next.
        Instant retryAt = retryTime(chore);
        turn.edits().add(settlement -> settlement.requeue(chore, retryAt, chore.failures() + 1));
        settle(turn.edits());
      }
      Job job =
          new Job(
              Job.AUTHOR,
              task.message(),
              List.of(holding.lease(), turn.reading().fence()),
              holding.cancellation(),
              throttle.pacer().apply(holding.cancellation()),
              task.rewrites() ? throttle.duck().get() : Optional.empty());
      Optional<Run> run =
          task.work().apply(job).map(work -> watch.done(task.kind(), subject, work));
      committed = run.isPresent();
      if (committed || !task.rewrites()) {
        Instant now = clock.instant();
        // At the back of the queue, so that a table with much to do lets the others have their
        // turn.
        ending =
            settlement -> {
              run.ifPresent(settlement::record);
              settlement.requeue(chore, now, 0);
            };
      } else {
        // A rewrite that is overtaken every time must not go on at full cost.
        Instant retryAt = retryTime(chore);
        ending = retry(chore, watch.overtaken(task.kind(), subject, Optional.of(retryAt)), retryAt);
      }
    } catch (RuntimeException | OutOfMemoryError failure) {
      // Work that was stopped or taken over has not failed, and stays due for whoever comes next.
      ending =
          holdings.isStopped() || !catalog.leases().isHeld(holding.lease())
              ? settlement -> settlement.requeue(chore, chore.dueAt(), chore.failures())
              : backOff(chore, task.kind(), watch, TarnException.of(failure));
    }
    turn.edits().add(ending.andThen(settlement -> settlement.release(holding.lease())));
    settle(turn.edits());
    return committed;
  }

  private Consumer<Settlement> backOff(
      Chore chore, Run.Kind kind, Stopwatch watch, TarnException failure) {
    Instant retryAt = retryTime(chore);
    Optional<Run.Subject> subject = Target.subject(catalog, chore.branch(), chore.table());
    warn(
        kind.label()
            + " of table "
            + subject.map(Run.Subject::tableName).orElse("" + chore.table().value()),
        failure,
        retryAt);
    return retry(chore, watch.failed(kind, subject, failure, Optional.of(retryAt)), retryAt);
  }

  static void warn(String work, TarnException failure, Instant retryAt) {
    LOG.atWarn()
        .setCause(failure.code() == ErrorCode.INTERNAL ? failure : null)
        .log(
            "Upkeep failed at the {}, and tries again at {}: {}",
            work,
            retryAt.truncatedTo(ChronoUnit.SECONDS),
            failure.getMessage());
  }

  private Instant retryTime(Chore chore) {
    Duration longest = chore.lane() == Lane.FLUSH ? Duration.ofMinutes(1) : Duration.ofHours(1);
    return clock
        .instant()
        .plus(
            Collections.min(
                List.of(longest, FIRST_PAUSE.multipliedBy(1L << Math.min(chore.failures(), 20)))));
  }

  private static Consumer<Settlement> retry(Chore chore, Run run, Instant at) {
    return settlement -> {
      settlement.record(run);
      settlement.requeue(chore, at, chore.failures() + 1);
    };
  }
}
