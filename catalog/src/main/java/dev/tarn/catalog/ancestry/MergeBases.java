package dev.tarn.catalog.ancestry;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.retention.Expiry;
import dev.tarn.catalog.retention.Pin;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps the commits that a merge of two refs may compare with, and lets the others go. A commit
 * cannot be a base once all the refs that reach it also reach one and the same child of it.
 */
public final class MergeBases {
  public static final String KIND = "merge base";

  private final Database database;
  private final Clock clock;

  /** What is to change, as of a commit. */
  private record Review(long asOf, Set<Point> needless, Set<Point> neededAgain) {}

  public MergeBases(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  static Pin pin(Point point) {
    return new Pin(
        KIND, String.valueOf(point.commit()), point.id(), point.branch(), Optional.empty());
  }

  /** The pins that {@link #renew} would release. */
  public Set<Pin> needless() {
    return review().needless().stream().map(MergeBases::pin).collect(toSet());
  }

  /**
   * Releases the pins that no merge needs. It takes back those that a branch which was made from
   * the past has come to need. Each run of clean-up begins with this.
   */
  public void renew() {
    Review review = review();
    if (review.needless().isEmpty() && review.neededAgain().isEmpty()) {
      return;
    }
    database.write(
        sql -> {
          Expiry expiry = new Expiry(sql);
          review.neededAgain().stream()
              .filter(point -> expiry.isUnreclaimed(point.id()))
              .forEach(point -> pin(point).addLeased(sql));
          // A newer merge relies on the pins that stood when it came.
          if (sql.number("SELECT count(*) FROM links WHERE commit_id > ?", review.asOf()) == 0) {
            review
                .needless()
                .forEach(point -> Pin.release(sql, KIND, pin(point).name(), clock.instant()));
          }
          return review;
        });
  }

  private Review review() {
    Sql sql = database.reader();
    long asOf = sql.number("SELECT last_commit FROM counter");
    Map<Point, Boolean> standing = new HashMap<>();
    sql.list(
            "SELECT commit_branch, commit_id, released_at FROM pins WHERE kind = ?",
            row -> Map.entry(read(row), Sql.optionalLong(row, "released_at").isEmpty()),
            KIND)
        .forEach(pin -> standing.merge(pin.getKey(), pin.getValue(), Boolean::logicalOr));
    Review review = new Review(asOf, new HashSet<>(), new HashSet<>());
    if (standing.isEmpty()) {
      return review;
    }
    long oldest = standing.keySet().stream().mapToLong(Point::commit).min().orElseThrow();
    Set<Point> heads =
        new HashSet<>(
            sql.list(
                "SELECT (SELECT c.branch_id FROM commits c WHERE c.id = r.commit_id), r.commit_id FROM refs r",
                MergeBases::read));
    List<Link.Stored> links = new Ancestry(sql).links(oldest, Long.MAX_VALUE);
    Descendants descendants;
    // Several bases are merged with each other, which takes their own base in turn.
    do {
      descendants = new Descendants(sql, List.copyOf(heads), links, oldest);
    } while (heads.addAll(descendants.partings()));
    Set<Long> ofPicks = neededForPicks(links, descendants);
    standing.forEach(
        (point, stands) -> {
          boolean needed = heads.contains(point) || ofPicks.contains(point.commit());
          if (needed != stands) {
            (needed ? review.neededAgain() : review.needless()).add(point);
          }
        });
    return review;
  }

  /**
   * A picked or reverted commit and its parent are needed while two refs have that change from
   * different commits.
   */
  private static Set<Long> neededForPicks(List<Link.Stored> links, Descendants descendants) {
    Set<Long> needed = new HashSet<>();
    links.stream()
        .filter(
            stored ->
                stored.link().kind() == Link.Kind.PICK || stored.link().kind() == Link.Kind.REVERT)
        .collect(
            groupingBy(
                Link.Stored::link,
                mapping(stored -> descendants.reaching(stored.commit()), toList())))
        .forEach(
            (pick, byPick) -> {
              BitSet pickers = new BitSet();
              byPick.forEach(pickers::or);
              BitSet original =
                  pick.kind() == Link.Kind.PICK ? descendants.reaching(pick.other()) : new BitSet();
              BitSet all = (BitSet) pickers.clone();
              all.or(original);
              if (!byPick.contains(all) && !(all.equals(original) && byPick.contains(pickers))) {
                needed.addAll(List.of(pick.other().commit(), pick.otherParent()));
              }
            });
    return needed;
  }

  private static Point read(ResultSet row) throws SQLException {
    return new Point(new BranchId(row.getLong(1)), row.getLong(2));
  }
}
