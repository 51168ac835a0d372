package dev.tarn.rest.simulation;

import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.Origin.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Tables, and the users' commits that led to them through parents and merges. It finds a merge's
 * base by looking at every commit, and knows nothing of branches, upkeep or retention.
 */
record Past(SortedMap<String, ModelTable> tables, NavigableSet<Version> commits) {
  static Past of(Version version) {
    NavigableSet<Version> commits = none();
    Deque<Version> waiting = new ArrayDeque<>(List.of(version));
    while (!waiting.isEmpty()) {
      Version next = waiting.pop();
      if (next.upkeep() || commits.add(next)) {
        next.parent().ifPresent(waiting::push);
        next.from(Kind.MERGE).ifPresent(waiting::push);
      }
    }
    return new Past(version.tables(), commits);
  }

  private static NavigableSet<Version> none() {
    return new TreeSet<>(Comparator.comparingLong(Version::commit));
  }

  /** The commits that both have, and that no other of those follows. */
  List<Version> latestSharedWith(Past other) {
    NavigableSet<Version> shared = new TreeSet<>(commits);
    shared.retainAll(other.commits);
    List<Version> latest = new ArrayList<>();
    while (!shared.isEmpty()) {
      latest.add(0, shared.last());
      shared.removeAll(of(shared.last()).commits);
    }
    return latest;
  }

  /** The commits that both have only because one of them, or each, has picked it. */
  NavigableSet<Version> picksSharedWith(Past other) {
    NavigableSet<Version> picked = changesBeyond(other);
    picked.retainAll(other.changesBeyond(this));
    return picked;
  }

  /**
   * The commits that only it has, and those that they picked. One is left out if the shared commits
   * have come by it another way, since the merge that brought them has taken the two for one.
   */
  private NavigableSet<Version> changesBeyond(Past other) {
    NavigableSet<Version> changes = none();
    for (Version own : commits) {
      if (!other.commits.contains(own)) {
        Stream.of(own, own.original())
            .filter(
                change ->
                    commits.stream()
                        .filter(other.commits::contains)
                        .noneMatch(
                            shared -> shared.brings(change) && !of(own).commits.contains(shared)))
            .forEach(changes::add);
      }
    }
    return changes;
  }

  /** The base of a merge of the two. Absent if their latest common commits conflict. */
  Optional<SortedMap<String, ModelTable>> baseWith(Past other) {
    List<Version> latest = latestSharedWith(other);
    Optional<Past> base = Optional.of(of(latest.get(0)));
    for (Version next : latest.subList(1, latest.size())) {
      base = base.flatMap(merged -> merged.merge(of(next)));
    }
    return base.map(found -> found.withPicks(picksSharedWith(other)));
  }

  private SortedMap<String, ModelTable> withPicks(NavigableSet<Version> picks) {
    SortedMap<String, ModelTable> result = tables;
    for (Version pick : picks) {
      result =
          LakeMerge.of(pick.parent().orElseThrow().tables(), pick.tables(), result, Keep.NEITHER)
              .over(result);
    }
    return result;
  }

  private Optional<Past> merge(Past source) {
    NavigableSet<Version> both = new TreeSet<>(commits);
    both.addAll(source.commits);
    return baseWith(source)
        .map(base -> LakeMerge.of(base, source.tables, tables, Keep.NEITHER))
        .filter(merge -> merge.tables().values().stream().allMatch(TableMerge::hasResult))
        .map(merge -> new Past(merge.over(tables), both));
  }
}
