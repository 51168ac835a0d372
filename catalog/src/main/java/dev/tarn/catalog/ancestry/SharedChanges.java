package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the changes that two sides both have although their bases have not: picks and reverts. */
final class SharedChanges {
  private final Ancestry ancestry;
  private final Sql sql;
  private final Divergence divergence;

  SharedChanges(Ancestry ancestry, Sql sql, Divergence divergence) {
    this.ancestry = ancestry;
    this.sql = sql;
    this.divergence = divergence;
  }

  /** In the order in which they were first made. One that another carries is left out. */
  List<Link> find() {
    Map<List<Object>, Link> candidates = new LinkedHashMap<>();
    Stream.of(divergence.ahead(), divergence.behind())
        .flatMap(
            side ->
                Stream.of(Link.Kind.PICK, Link.Kind.REVERT)
                    .flatMap(kind -> ancestry.links(side, kind).stream()))
        .sorted(
            Comparator.comparingLong(
                stored ->
                    (stored.link().kind() == Link.Kind.PICK
                            ? stored.link().other()
                            : stored.commit())
                        .commit()))
        .forEach(stored -> candidates.putIfAbsent(keyOf(stored.link()), stored.link()));
    candidates.values().removeIf(link -> !isShared(link));
    for (Link link : List.copyOf(candidates.values())) {
      List<List<Object>> carried =
          link.kind() == Link.Kind.PICK
              ? ancestry.carriedBy(link.other()).stream().map(SharedChanges::keyOf).toList()
              : List.of();
      if (candidates.keySet().containsAll(carried)) {
        carried.forEach(candidates::remove);
      } else {
        candidates.remove(keyOf(link));
      }
    }
    return List.copyOf(candidates.values());
  }

  private static List<Object> keyOf(Link link) {
    return List.of(link.kind(), link.other());
  }

  /**
   * A side's own copy of a change does not count if a base has another that came beside it: the
   * merge that brought that one has taken the two for one already.
   */
  private boolean isShared(Link link) {
    List<Point> copies =
        new ArrayList<>(link.kind() == Link.Kind.PICK ? List.of(link.other()) : List.of());
    copies.addAll(
        sql.list(
            "SELECT * FROM links WHERE commit_id > ? AND kind = ? AND other_commit = ?",
            row -> Link.Stored.read(row).commit(),
            link.other().commit(),
            link.kind().name(),
            link.other().commit()));
    Predicate<Point> isInABase =
        copy -> divergence.bases().stream().anyMatch(base -> ancestry.reaches(base, copy));
    Predicate<Point> counts =
        own ->
            copies.stream()
                .noneMatch(
                    copy ->
                        !copy.equals(own) && !ancestry.reaches(own, copy) && isInABase.test(copy));
    return copies.size() > 1
        && Stream.of(divergence.behind(), divergence.ahead())
            .allMatch(
                side ->
                    copies.stream()
                        .filter(copy -> side.stream().anyMatch(stretch -> stretch.holds(copy)))
                        .anyMatch(counts));
  }
}
