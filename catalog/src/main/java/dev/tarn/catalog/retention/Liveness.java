package dev.tarn.catalog.retention;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Ref;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The rule for what the lake keeps. As of a moment, that is:
 *
 * <ul>
 *   <li>whatever a branch showed then or later, unless the branch had been dropped by then;
 *   <li>whatever the commit of a pin shows, unless the pin had been released by then;
 *   <li>for each of those commits, its branch's ancestors as of their forks.
 * </ul>
 *
 * <p>A file lives if a kept version of any table reaches it.
 */
public final class Liveness {
  private final Roots roots;
  private final Map<Long, Kept> byTime = new HashMap<>();

  /**
   * Why something is kept: for a kind of {@link Pin}, for one of the two below, or for the {@link
   * Hold} of a kind of pipeline, whose id is then the name.
   */
  public record Holder(String kind, Optional<String> name) {
    public static final Holder HISTORY = new Holder("history", Optional.empty());
    public static final Holder READER = new Holder("reader", Optional.empty());
  }

  /**
   * What is kept as of some lake time.
   *
   * @param open the branches that had not been dropped
   * @param points for each branch, those of its commits that are kept for their own sake
   */
  private record Kept(
      Map<BranchId, Holder> open, Map<BranchId, NavigableMap<Long, Holder>> points) {}

  public Liveness(Roots roots) {
    this.roots = roots;
  }

  /** Whether an entry's row must stay. A tombstone's does for as long as it hides anything. */
  public boolean keepsRow(Span span, Moment moment) {
    return keeper(span.branch(), span.from(), span.until(), moment).isPresent();
  }

  /** Whether an entry's files and tail must stay. A tombstone's are only for UNDROP, and expire. */
  public boolean keepsContent(Span span, Moment moment) {
    return keepsRow(span, moment) && (span.entry().live() || span.from() > moment.commit());
  }

  /** What keeps an entry's content for longest. */
  public Optional<Holder> holderOf(Span span, Horizon horizon) {
    if (keepsContent(span, Moment.END)) {
      return keeper(span.branch(), span.from(), span.until(), Moment.END);
    } else if (keepsContent(span, horizon.expired())) {
      return Optional.of(holdOn(span).orElse(Holder.HISTORY));
    }
    return keepsContent(span, horizon.reclaimed()) ? Optional.of(Holder.READER) : Optional.empty();
  }

  private Optional<Holder> holdOn(Span span) {
    return roots.holds().stream()
        .filter(
            hold ->
                span.branch().equals(Expiry.MAIN)
                    && span.until() > hold.from().commit()
                    && hold.objects().contains(span.entry().id()))
        .min(Comparator.comparing(hold -> hold.from().commit()))
        .map(Holds.Kept::holder);
  }

  /**
   * What keeps any of a branch's commits from {@code from} up to but not including {@code until}.
   */
  Optional<Holder> keeper(BranchId branch, long from, long until, Moment moment) {
    Kept kept = keptAt(moment);
    if (until > moment.commit() && isOpen(branch, moment)) {
      return Optional.of(kept.open().getOrDefault(branch, Holder.HISTORY));
    }
    return Optional.ofNullable(kept.points().get(branch))
        .map(points -> points.ceilingEntry(from))
        .filter(point -> point.getKey() < until)
        .map(Map.Entry::getValue);
  }

  boolean isOpen(BranchId branch, Moment moment) {
    return branch.value() > roots.lastBranch() || keptAt(moment).open().containsKey(branch);
  }

  /** The commits that pins keep, with their forks. */
  List<Long> points(Moment moment) {
    return keptAt(moment).points().values().stream()
        .flatMap(points -> points.keySet().stream())
        .toList();
  }

  private Kept keptAt(Moment moment) {
    return byTime.computeIfAbsent(moment.time(), unused -> gather(moment));
  }

  private Kept gather(Moment moment) {
    Kept kept = new Kept(new HashMap<>(), new HashMap<>());
    kept.open().put(Expiry.MAIN, new Holder(Pin.BRANCH, Optional.of(Ref.MAIN)));
    // Of several holders of a commit the first is named, and a backup ends before a tag does.
    for (Roots.Held held :
        roots.pins().stream()
            .sorted(Comparator.comparing(each -> each.pin().kind().equals(Pin.BACKUP)))
            .toList()) {
      if (held.holdsAt(moment)) {
        Pin pin = held.pin();
        Holder holder = new Holder(pin.kind(), Optional.of(pin.holder()));
        pin.branch().ifPresent(branch -> kept.open().put(branch, holder));
        for (Roots.Fork point = new Roots.Fork(pin.commitBranch(), pin.commit().value());
            point != null;
            point = roots.forks().get(point.parent())) {
          kept.points()
              .computeIfAbsent(point.parent(), unused -> new TreeMap<>())
              .putIfAbsent(point.commit(), holder);
        }
      }
    }
    return kept;
  }
}
