package dev.tarn.catalog.ancestry;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Commit;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Lists retained commits with their links, a page at a time. */
public final class CommitLog {
  private static final int PAGE = 1000;

  /** A stretch's end need not have a row, and the index of a branch's commits goes by time. */
  private static final String NEWEST_IN_STRETCH =
      "SELECT "
          + CatalogSnapshot.COMMIT_COLUMNS
          + " FROM commits c WHERE c.branch_id = ? AND c.id + 0 > ? AND c.last_change IS NULL"
          + " AND c.committed_at >= coalesce((SELECT committed_at FROM commits WHERE id <= ? ORDER BY id DESC LIMIT 1), 0)"
          + " AND c.committed_at <= (SELECT committed_at FROM commits WHERE id <= ? ORDER BY id DESC LIMIT 1)"
          + " ORDER BY c.committed_at DESC LIMIT "
          + PAGE;

  private final Sql sql;

  /** A commit, and what it did with others. */
  public record Line(Commit commit, List<Link> links) {}

  /** What is left of a stretch: the lines that have been read, and then its unread commits. */
  private record Rest(Deque<Line> read, Stretch unread) {
    long newest() {
      return read.isEmpty() ? unread.last() : read.element().commit().id().value();
    }
  }

  public CommitLog(Sql leased) {
    this.sql = leased;
  }

  /** Visits the commits of all branches from {@code first} to {@code last}, oldest first. */
  public void forEach(long first, long last, Consumer<Line> action) {
    long after = Math.max(first, 1) - 1;
    List<Commit> page;
    do {
      page =
          sql.list(
              "SELECT "
                  + CatalogSnapshot.COMMIT_COLUMNS
                  + " FROM commits c WHERE c.id > ? AND c.id <= ? ORDER BY c.id LIMIT "
                  + PAGE,
              CatalogSnapshot::readCommit,
              after,
              last);
      for (Line line : linked(page)) {
        action.accept(line);
        after = line.commit().id().value();
      }
    } while (page.size() == PAGE);
  }

  /** Those of the commits that are not upkeep, newest first. Each page is read when it is due. */
  public Stream<Line> changes(List<Stretch> stretches) {
    PriorityQueue<Rest> rests =
        new PriorityQueue<>(Comparator.comparingLong(Rest::newest).reversed());
    stretches.forEach(stretch -> rests.add(new Rest(new ArrayDeque<>(), stretch)));
    return Stream.iterate(next(rests), Optional::isPresent, unused -> next(rests))
        .map(Optional::orElseThrow);
  }

  private Optional<Line> next(PriorityQueue<Rest> rests) {
    while (!rests.isEmpty()) {
      Rest rest = rests.remove();
      if (!rest.read().isEmpty()) {
        Line newest = rest.read().remove();
        rests.add(rest);
        return Optional.of(newest);
      } else if (rest.unread().after() < rest.unread().last()) {
        rests.add(read(rest.unread()));
      }
    }
    return Optional.empty();
  }

  private Rest read(Stretch stretch) {
    List<Commit> page =
        sql.list(
            NEWEST_IN_STRETCH,
            CatalogSnapshot::readCommit,
            stretch.branch().value(),
            stretch.after(),
            stretch.after(),
            stretch.last());
    long last = page.size() < PAGE ? stretch.after() : page.get(PAGE - 1).id().value() - 1;
    return new Rest(
        new ArrayDeque<>(linked(page)), new Stretch(stretch.branch(), stretch.after(), last));
  }

  private List<Line> linked(List<Commit> page) {
    if (page.isEmpty()) {
      return List.of();
    }
    long one = page.get(0).id().value();
    long other = page.get(page.size() - 1).id().value();
    Map<CommitId, List<Link>> links =
        new Ancestry(sql)
            .links(Math.min(one, other), Math.max(one, other)).stream()
                .collect(
                    groupingBy(
                        stored -> stored.commit().id(), mapping(Link.Stored::link, toList())));
    return page.stream()
        .map(commit -> new Line(commit, links.getOrDefault(commit.id(), List.of())))
        .toList();
  }
}
