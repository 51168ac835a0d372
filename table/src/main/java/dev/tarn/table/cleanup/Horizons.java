package dev.tarn.table.cleanup;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.retention.Horizon;
import dev.tarn.catalog.retention.Liveness;
import dev.tarn.catalog.retention.Moment;
import dev.tarn.catalog.retention.Retention;
import dev.tarn.catalog.retention.Roots;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.catalog.retention.Verdict;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.TableOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How far one run moves the horizons. The lake's follows the longest retention of any table, since
 * commits and names are shared. A table with a shorter one gets a horizon of its own.
 */
final class Horizons {
  private final Warehouse warehouse;
  private final Retention retention;
  private final Roots roots;

  private final Liveness liveness;
  private final Duration lakePeriod;
  private final Horizon lake;
  private final Map<ObjectId, Duration> periods = new HashMap<>();
  private final Map<Duration, Moment> cutoffs = new HashMap<>();
  private final List<Horizon.Row> advanced = new ArrayList<>();

  Horizons(Warehouse warehouse, Roots roots, Scope scope, List<Timeline> timelines) {
    this.warehouse = warehouse;
    this.retention = warehouse.catalog().retention();
    this.roots = roots;

    this.liveness = new Liveness(roots);
    this.lakePeriod = scope.retain().orElseGet(retention::period);
    for (Timeline timeline : timelines) {
      if (scope.covers(timeline.object()) && timeline.latest().kind() == Entry.Kind.TABLE) {
        periods.put(timeline.object(), scope.retain().orElseGet(() -> periodOf(timeline)));
      }
    }
    Duration longest =
        Stream.concat(Stream.of(lakePeriod), periods.values().stream())
            .max(Comparator.naturalOrder())
            .orElseThrow();
    lake = scope.isLake() ? advance(ObjectId.ROOT, roots.lake(), longest) : roots.lake();
    if (!lake.equals(roots.lake())) {
      advanced.add(Horizon.Row.ofLake(lake));
    }
  }

  /** Branches may disagree about a table's retention, and then the longest holds for all. */
  private Duration periodOf(Timeline timeline) {
    return timeline.chains().stream()
        .map(Timeline.Chain::last)
        .filter(last -> liveness.keepsContent(last, roots.of(timeline.object()).expired()))
        .map(last -> ownPeriod(last.entry()).orElse(lakePeriod))
        .max(Comparator.naturalOrder())
        .orElse(lakePeriod);
  }

  private Optional<Duration> ownPeriod(Entry table) {
    return Unreadable.naming(
        table, () -> TableOptions.retention(Reach.parse(warehouse.documents(), table.version())));
  }

  private Horizon advance(ObjectId object, Horizon horizon, Duration period) {
    Moment held = roots.heldFrom(object);
    return horizon.advanced(
        cutoffs.computeIfAbsent(period, unused -> retention.cutoff(roots.now(), period)).min(held),
        roots.leased().min(held));
  }

  Verdict judge(Timeline timeline) {
    Horizon otherwise = roots.of(timeline.object()).max(lake);
    Duration period = periods.get(timeline.object());
    Verdict verdict =
        Verdict.of(
            timeline,
            liveness,
            period == null ? otherwise : advance(timeline.object(), otherwise, period),
            otherwise);
    verdict.ownHorizon(roots).ifPresent(advanced::add);
    return verdict;
  }

  Horizon lake() {
    return lake;
  }

  /** The rows to store, for the objects judged so far. */
  List<Horizon.Row> advanced() {
    return advanced;
  }
}
