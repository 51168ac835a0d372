package dev.tarn.rest.simulation;

import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.Origin.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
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

  boolean has(Version commit) {
    return commits.contains(commit);
  }

  /**
   * The changes that both have only by picks or reverts, in the order in which they were first
   * made. A picked commit stands for those that it carries.
   */
  List<Origin> changesSharedWith(Past other) {
    List<Origin> shared = new ArrayList<>(changesBeyond(other));
    shared.retainAll(other.changesBeyond(this));
    shared.sort(Comparator.comparingLong(change -> firstMade(change, other)));
    for (Origin change : List.copyOf(shared)) {
      List<Origin> carried = change.kind() == Kind.PICK ? change.of().carried() : List.of();
      shared.removeAll(shared.containsAll(carried) ? carried : List.of(change));
    }
    return shared;
  }

  private long firstMade(Origin change, Past other) {
    return change.kind() == Kind.PICK
        ? change.of().commit()
        : Stream.concat(commits.stream(), other.commits.stream())
            .filter(commit -> has(commit) != other.has(commit) && commit.makes(change))
            .mapToLong(Version::commit)
            .min()
            .orElseThrow();
  }

  /**
   * The changes of the commits that only it has. One is left out if the shared commits have come by
   * it another way, since the merge that brought them has taken the two for one.
   */
  private Set<Origin> changesBeyond(Past other) {
    Set<Origin> changes = new LinkedHashSet<>();
    for (Version own : commits) {
      if (!other.has(own)) {
        Origin.picking(own).withCarried().stream()
            .filter(
                change ->
                    commits.stream()
                        .filter(other::has)
                        .noneMatch(shared -> shared.makes(change) && !of(own).has(shared)))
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
    return base.map(found -> found.with(changesSharedWith(other)));
  }

  /** A base gets all of each change, even where it lacks the rows that this replaced. */
  private SortedMap<String, ModelTable> with(List<Origin> changes) {
    SortedMap<String, ModelTable> result = tables;
    for (Origin change : changes) {
      result =
          change
              .mergeInto(result, Keep.SOURCE, Purpose.BRING)
              .over(result, TableMerge::conflictsOnlyInRows);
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
