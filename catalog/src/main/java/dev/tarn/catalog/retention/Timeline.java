package dev.tarn.catalog.retention;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** One object's entries on all branches. */
public record Timeline(Sql sql, ObjectId object, List<Chain> chains) {
  private static final int PAGE = 2_000;
  private static final String OF_CHAIN =
      "SELECT * FROM entries WHERE branch_id = ? AND object_id = ? AND ";

  /**
   * Entries of one metadata file that follow each other differ only in their names and in how far
   * their tail has grown. So the first and the last of such a stretch reach all that it does.
   */
  private static final String STRETCH =
      "GROUP BY branch_id, object_id, version, CASE WHEN effect = 'REPLACED' OR dropped = 1 THEN from_commit ELSE 0 END";

  /** The object's entries on one branch: the commit of the first, and the last. */
  public record Chain(long first, Span last) {}

  static List<Timeline> all(Sql sql) {
    Map<ObjectId, List<Chain>> chains = new LinkedHashMap<>();
    sql.list(
            """
            SELECT e.*, c.first_commit FROM
              (SELECT branch_id, object_id, min(from_commit) AS first_commit, max(from_commit) AS last_commit
                 FROM entries GROUP BY branch_id, object_id) c
              JOIN entries e ON e.branch_id = c.branch_id AND e.object_id = c.object_id AND e.from_commit = c.last_commit
            ORDER BY e.object_id, e.branch_id
            """,
            row -> new Chain(row.getLong("first_commit"), read(row)))
        .forEach(
            chain ->
                chains
                    .computeIfAbsent(chain.last().entry().id(), unused -> new ArrayList<>())
                    .add(chain));
    return chains.entrySet().stream()
        .map(each -> new Timeline(sql, each.getKey(), each.getValue()))
        .toList();
  }

  /** Entries that reach all that the commits after this one do. One statement reads them. */
  static List<Entry> after(Sql sql, long commit) {
    return sql.list(
        """
        SELECT e.* FROM
          (SELECT branch_id, object_id, min(from_commit) AS first_commit FROM entries WHERE from_commit > ? %s) c
          JOIN entries e ON e.branch_id = c.branch_id AND e.object_id = c.object_id AND e.from_commit = c.first_commit
        """
            .formatted(STRETCH),
        Entry::read,
        commit);
  }

  /** The timeline as it would be if a commit replaced the last entry on each of these branches. */
  public Timeline endingAt(Set<BranchId> branches, long commit) {
    return new Timeline(
        sql,
        object,
        chains.stream()
            .map(
                chain ->
                    branches.contains(chain.last().branch())
                        ? new Chain(chain.first(), chain.last().endingAt(commit))
                        : chain)
            .toList());
  }

  /** Its latest entry on any branch. */
  public Entry latest() {
    return chains.stream()
        .map(Chain::last)
        .max(Comparator.comparing(Span::from))
        .orElseThrow()
        .entry();
  }

  /**
   * Visits the entries branch by branch, oldest first, in bounded memory. Up to commit {@code
   * exact} it visits each. Of the later ones, which may be millions, it visits the ends of each
   * stretch.
   */
  public void forEach(long exact, Consumer<Span> action) {
    for (Chain chain : chains) {
      if (chain.first() == chain.last().from()) {
        action.accept(chain.last());
      } else {
        walk(chain, exact, action);
      }
    }
  }

  private void walk(Chain chain, long exact, Consumer<Span> action) {
    long branch = chain.last().branch().value();
    long end = chain.last().from();
    // Each span is held back until the next tells where it ends.
    Deque<Span> held = new ArrayDeque<>();
    Consumer<Span> next =
        span -> {
          Optional.ofNullable(held.poll())
              .ifPresent(last -> action.accept(last.endingAt(span.from())));
          held.add(span);
        };
    for (long after = chain.first() - 1; after < Math.min(exact, end - 1); ) {
      List<Span> page =
          sql.list(
              OF_CHAIN + "from_commit > ? AND from_commit <= ? ORDER BY from_commit LIMIT " + PAGE,
              Timeline::read,
              branch,
              object.value(),
              after,
              Math.min(exact, end - 1));
      page.forEach(next);
      after = page.size() < PAGE ? end : page.get(PAGE - 1).from();
    }
    if (exact < end - 1) {
      String stretches =
          " FROM entries WHERE branch_id = ? AND object_id = ? AND from_commit > ? AND from_commit < ? "
              + STRETCH;
      sql.list(
              OF_CHAIN
                  + "from_commit IN (SELECT min(from_commit)"
                  + stretches
                  + " UNION SELECT max(from_commit)"
                  + stretches
                  + ") ORDER BY from_commit",
              Timeline::read,
              branch,
              object.value(),
              branch,
              object.value(),
              exact,
              end,
              branch,
              object.value(),
              exact,
              end)
          .forEach(next);
    }
    next.accept(chain.last());
    action.accept(chain.last());
  }

  private static Span read(ResultSet row) throws SQLException {
    return new Span(
        new BranchId(row.getLong("branch_id")),
        row.getLong("from_commit"),
        Span.OPEN,
        Entry.read(row));
  }
}
