package dev.tarn.catalog.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * All that keeps anything alive, as it was at or just after {@code now}.
 *
 * @param run the latest run of clean-up that has condemned anything or moved a horizon
 * @param lastBranch a branch with a higher id was made after this was read
 * @param forks where each branch but main began. They outlive retention.
 * @param heads the commits of the refs
 * @param leased the oldest moment that a reader uses
 */
public record Roots(
    Moment now,
    long run,
    long lastBranch,
    List<Held> pins,
    Map<BranchId, Fork> forks,
    Set<Long> heads,
    Map<ObjectId, Horizon.Row> horizons,
    Moment leased,
    List<Holds.Kept> holds) {

  /** A pin, and the lake time at which it was released, which for one that stands is the last. */
  public record Held(Pin pin, long until) {
    boolean holdsAt(Moment moment) {
      return until == Long.MAX_VALUE || until > moment.time();
    }
  }

  /** A branch's first parent. */
  public record Fork(BranchId parent, long commit) {}

  /**
   * The order matters: whatever is made during these reads counts as newer than all of them.
   *
   * @param lapsedBy the holds whose time was up by then count as lapsed
   */
  static Roots read(Sql sql, Moment now, Supplier<Moment> leased, Instant lapsedBy) {
    long run = sql.number("SELECT latest_run FROM retention");
    long lastBranch = sql.number("SELECT last_branch FROM counter");
    // A branch that is among the heads and not among the pins would pass for known, and keep
    // nothing.
    Set<Long> heads =
        Set.copyOf(
            sql.list(
                "SELECT commit_id FROM refs WHERE branch_id IS NOT NULL", row -> row.getLong(1)));
    List<Held> pins =
        sql.list(
            "SELECT * FROM pins",
            row ->
                new Held(
                    Pin.read(row), Sql.optionalLong(row, "released_at").orElse(Long.MAX_VALUE)));
    Map<BranchId, Fork> forks =
        sql
            .list(
                "SELECT b.id, b.fork_commit, (SELECT c.branch_id FROM commits c WHERE c.id = b.fork_commit) FROM branches b WHERE b.fork_commit IS NOT NULL",
                row ->
                    Map.entry(
                        new BranchId(row.getLong(1)),
                        new Fork(new BranchId(row.getLong(3)), row.getLong(2))))
            .stream()
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));

    Map<ObjectId, Horizon.Row> horizons =
        Horizon.all(sql).stream().collect(toMap(Horizon.Row::object, row -> row));
    // A new hold takes over from its writer's lease, so the leases are read first.
    Moment oldest = leased.get().min(now);
    return new Roots(
        now, run, lastBranch, pins, forks, heads, horizons, oldest, Holds.standing(sql, lapsedBy));
  }

  /** The same, had these pins just been released. */
  Roots releasing(Set<Pin> released) {
    List<Held> after =
        pins.stream()
            .map(
                held ->
                    released.contains(held.pin())
                        ? new Held(held.pin(), Math.min(held.until(), now.time()))
                        : held)
            .toList();
    return new Roots(now, run, lastBranch, after, forks, heads, horizons, leased, holds);
  }

  /** The moment that holds let no horizon of an object pass. The lake's passes none of them. */
  public Moment heldFrom(ObjectId object) {
    return holds.stream()
        .filter(hold -> object.equals(ObjectId.ROOT) || hold.objects().contains(object))
        .map(Holds.Kept::from)
        .reduce(Moment.END, Moment::min);
  }

  /** The horizon of all objects. */
  public Horizon lake() {
    return requireNonNull(horizons.get(ObjectId.ROOT)).horizon();
  }

  public Horizon of(ObjectId object) {
    Horizon.Row own = horizons.get(object);
    return own == null ? lake() : own.horizon().max(lake());
  }

  /**
   * Whether no pin or lease that has come since reaches back to what these horizons would reclaim.
   * The caller holds the lake's lock.
   */
  boolean stillAllow(Sql sql, List<Horizon.Row> advanced) {
    Moment furthest =
        advanced.stream()
            .map(row -> row.horizon().expired().min(leased))
            .reduce(Moment.START, Moment::max);
    Set<Long> known = new HashSet<>(heads);
    pins.stream()
        .filter(held -> held.holdsAt(now))
        .forEach(held -> known.add(held.pin().commit().value()));
    return furthest.isAtOrBefore(ReaderRows.oldest(sql))
        && known.containsAll(
            sql.list(
                "SELECT commit_id FROM pins WHERE commit_id <= ? AND (released_at IS NULL OR released_at > ?)",
                row -> row.getLong(1),
                furthest.commit(),
                now.time()));
  }
}
