package dev.tarn.catalog.retention;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Entry;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What {@link Liveness} makes of one object's entries under a horizon. */
public final class Verdict {
  private final Timeline timeline;
  private final Horizon horizon;
  private final Set<String> live = new LinkedHashSet<>();
  private final Set<String> dead = new LinkedHashSet<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final List<Long> makers = new ArrayList<>();
  private final NavigableMap<Long, Long> windows = new TreeMap<>();
  private long firstCommit = Long.MAX_VALUE;
  private long lastCommit;
  private boolean inGap;
  private boolean differs;
  private boolean heldByReaders;

  /** A branch's entries from one commit to another, none of which is kept. */
  record Gap(BranchId branch, long first, long last) {}

  private Verdict(Timeline timeline, Horizon horizon) {
    this.timeline = timeline;
    this.horizon = horizon;
  }

  /**
   * Judges an object.
   *
   * @param otherwise the horizon that it has unless {@link #ownHorizon} is stored
   */
  public static Verdict of(
      Timeline timeline, Liveness liveness, Horizon horizon, Horizon otherwise) {
    Verdict verdict = new Verdict(timeline, horizon);
    timeline.forEach(
        horizon.expired().commit(),
        span -> {
          verdict.judge(span, liveness);
          verdict.differs |=
              differ(liveness, span, horizon.expired(), otherwise.expired())
                  || differ(liveness, span, horizon.reclaimed(), otherwise.reclaimed());
        });
    return verdict;
  }

  private static boolean differ(Liveness liveness, Span span, Moment one, Moment other) {
    return !one.equals(other)
        && (liveness.keepsRow(span, one) != liveness.keepsRow(span, other)
            || liveness.keepsContent(span, one) != liveness.keepsContent(span, other));
  }

  private void judge(Span span, Liveness liveness) {
    firstCommit = Math.min(firstCommit, span.from());
    if (span.from() <= horizon.expired().commit()) {
      lastCommit = Math.max(lastCommit, span.from());
    }
    if (liveness.keepsContent(span, horizon.reclaimed())) {
      keep(span.entry());
      heldByReaders |= !liveness.keepsContent(span, horizon.expired());

    } else {
      dead.add(span.entry().version());
    }
    if (liveness.keepsRow(span, horizon.reclaimed())) {
      inGap = false;
      if (span.from() < horizon.reclaimed().commit()) {
        makers.add(span.from());
      }
    } else if (inGap && gaps.get(gaps.size() - 1).branch().equals(span.branch())) {
      gaps.set(
          gaps.size() - 1, new Gap(span.branch(), gaps.get(gaps.size() - 1).first(), span.from()));
    } else {
      gaps.add(new Gap(span.branch(), span.from(), span.from()));
      inGap = true;
    }
  }

  /**
   * Keeps an entry's version and tail, also for one that was committed after the others were
   * judged.
   */
  public void keep(Entry entry) {
    live.add(entry.version());
    windows.merge(entry.tail().after(), entry.tail().last(), Math::max);
  }

  public Timeline timeline() {
    return timeline;
  }

  public Horizon horizon() {
    return horizon;
  }

  /** The horizon to store for this object, if having it changes the fate of any entry. */
  public Optional<Horizon.Row> ownHorizon(Roots roots) {
    Optional<Horizon.Row> stored = Optional.ofNullable(roots.horizons().get(timeline.object()));
    return differs
        ? Optional.of(
            new Horizon.Row(
                timeline.object(),
                horizon,
                Math.min(firstCommit, stored.map(Horizon.Row::firstCommit).orElse(firstCommit)),
                Math.max(lastCommit, stored.map(Horizon.Row::lastCommit).orElse(lastCommit))))
        : Optional.empty();
  }

  /** The versions that are kept. */
  public Set<String> live() {
    return live;
  }

  /** The versions of which no entry of this object is kept. */
  public List<String> dead() {
    return dead.stream().filter(version -> !live.contains(version)).toList();
  }

  public boolean isDead(String version) {
    return dead.contains(version) && !live.contains(version);
  }

  /** Whether an entry that has expired is kept for a reader. */
  public boolean isHeldByReaders() {
    return heldByReaders;
  }

  List<Gap> gaps() {
    return gaps;
  }

  /** The commits behind the horizon that made a kept entry. */
  List<Long> makers() {
    return makers;
  }

  /**
   * The kept tails, as the first commit after which, and the last up to which, they have pieces.
   */
  NavigableMap<Long, Long> windows() {
    return windows;
  }
}
