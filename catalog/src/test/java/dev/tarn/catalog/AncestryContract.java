package dev.tarn.catalog;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Linking;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.common.ErrorCode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the walks over random graphs of commits to plain sets of ancestors. */
abstract class AncestryContract extends CatalogFixture {
  private final Map<Point, Set<Point>> ancestors = new HashMap<>();
  private final List<String> branches = new ArrayList<>(List.of("main"));

  static Linking merging(CatalogSnapshot source, BranchId branch, CatalogSnapshot target) {
    return new Linking(
        branch,
        target.commit(),
        List.of(new Link(Link.Kind.MERGE, Point.of(source), 0)),
        List.of(source));
  }

  private Point at(String branch) {
    return Point.of(head(branch));
  }

  private Set<Point> reach(Point point) {
    return ancestors.getOrDefault(point, Set.of(point));
  }

  private void extend(String branch, Optional<Point> merged) {
    Set<Point> all = new HashSet<>(reach(at(branch)));
    merged.ifPresent(source -> all.addAll(reach(source)));
    List<Attachment> link =
        merged.stream()
            .<Attachment>map(
                source -> merging(catalog.at(source.id()), branch(branch), head(branch)))
            .toList();
    assertThat(catalog.commit(request(branch(branch), link)))
        .isInstanceOf(CommitOutcome.Applied.class);
    all.add(at(branch));
    ancestors.put(at(branch), all);
  }

  private Set<Point> bestOf(Set<Point> one, Set<Point> other) {
    Set<Point> common = one.stream().filter(other::contains).collect(toSet());
    return common.stream()
        .filter(
            point ->
                common.stream()
                    .noneMatch(later -> !later.equals(point) && reach(later).contains(point)))
        .collect(toSet());
  }

  private Set<Point> within(List<Stretch> stretches) {
    return ancestors.keySet().stream()
        .filter(
            point ->
                stretches.stream()
                    .anyMatch(
                        each ->
                            each.branch().equals(point.branch())
                                && each.after() < point.commit()
                                && point.commit() <= each.last()))
        .collect(toSet());
  }

  private static Set<Point> minus(Set<Point> some, Set<Point> others) {
    return some.stream().filter(point -> !others.contains(point)).collect(toSet());
  }

  private Set<Long> pinned() {
    return Set.copyOf(
        database
            .reader()
            .list("SELECT commit_id FROM pins WHERE released_at IS NULL", row -> row.getLong(1)));
  }

  private void step(Random random, int number) {
    String branch = branches.get(random.nextInt(branches.size()));
    List<Point> past =
        reach(at(branches.get(random.nextInt(branches.size())))).stream()
            .sorted(Comparator.comparingLong(Point::commit).reversed())
            .toList();
    Point other = past.get(random.nextInt(4) == 0 ? random.nextInt(Math.min(4, past.size())) : 0);
    int choice = random.nextInt(10);
    if (choice < 2 && branches.size() < 6) {
      catalog.refs().createBranch("b" + number, catalog.at(other.id()), "admin");
      branches.add("b" + number);
    } else if (choice == 2 && !branch.equals("main")) {
      catalog.refs().drop(catalog.refs().find(branch).orElseThrow());
      branches.remove(branch);
    } else {
      extend(
          branch,
          Optional.of(other).filter(source -> choice < 7 && !reach(at(branch)).contains(source)));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void basesAndDistancesAreThoseOfTheGraphAndEveryBaseIsKept(int seed) {
    Random random = new Random(seed);
    int crosswise = 0;
    for (int i = 0; i < 120; i++) {
      step(random, i);
      catalog.retention().mergeBases().renew();
      for (String source : i % 4 == 0 ? branches : List.<String>of()) {
        for (String target : branches) {
          crosswise += check(source, target) > 1 ? 1 : 0;
        }
      }
    }
    assertThat(crosswise).isPositive();

    branches.stream()
        .skip(1)
        .forEach(name -> catalog.refs().drop(catalog.refs().find(name).orElseThrow()));
    extend("main", Optional.empty());
    catalog.retention().mergeBases().renew();
    assertThat(pinned()).isEmpty();
  }

  private int check(String source, String target) {
    Set<Point> ours = reach(at(source));
    Set<Point> theirs = reach(at(target));
    Divergence divergence = catalog.ancestry().compare(at(source), at(target));
    assertThat(divergence.bases()).containsExactlyInAnyOrderElementsOf(bestOf(ours, theirs));
    assertThat(within(divergence.ahead())).isEqualTo(minus(ours, theirs));
    assertThat(within(divergence.behind())).isEqualTo(minus(theirs, ours));
    assertThat(catalog.ancestry().count(divergence.ahead())).isEqualTo(minus(ours, theirs).size());

    Set<Long> kept = new HashSet<>(pinned());
    Stream.of(source, target)
        .flatMap(name -> head(name).line().stream())
        .forEach(line -> kept.add(line.last()));
    assertKept(divergence.bases(), kept);
    return divergence.bases().size();
  }

  /** Several bases are merged one by one, which takes their own. */
  private void assertKept(List<Point> bases, Set<Long> kept) {
    assertThat(kept).containsAll(bases.stream().map(Point::commit).toList());
    for (int i = 1; i < bases.size(); i++) {
      assertKept(
          catalog.ancestry().compare(List.of(bases.get(i)), bases.subList(0, i)).bases(), kept);
    }
  }

  @Test
  void ofTwoMergesThatWereWorkedOutAtOnceOnlyOneLands() {
    catalog.refs().createBranch("etl", head("main"), "admin");
    apply("etl", create(table("t")));
    List<Attachment> link = List.of(merging(head("etl"), branch("main"), head("main")));
    apply("main", create(table("meanwhile")));

    assertThat(catalog.commit(request(branch("main"), link)))
        .isInstanceOf(CommitOutcome.Applied.class);
    assertThat(abortOf(catalog.commit(request(branch("main"), link))).code())
        .isEqualTo(ErrorCode.SERIALIZATION_FAILURE);
  }
}
