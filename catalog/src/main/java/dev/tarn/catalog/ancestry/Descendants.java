package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Sql;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Which refs reach each commit from some id on. A ref is a bit, by its place in a list. */
final class Descendants {
  /** For each branch, the refs that reach it at each commit where some arrive. */
  private final Map<BranchId, NavigableMap<Long, BitSet>> reaching = new HashMap<>();

  /** For each commit, the refs that come to it through each fork or merge. */
  private final Map<Point, List<BitSet>> arrivals = new HashMap<>();

  /** From a merge to its source, or from before a branch's first commit to its fork. */
  private record Edge(Point child, Point parent) {}

  Descendants(Sql sql, List<Point> heads, List<Link.Stored> links, long oldest) {
    for (int i = 0; i < heads.size(); i++) {
      BitSet ref = new BitSet();
      ref.set(i);
      arrive(heads.get(i), ref);
    }
    List<Edge> edges =
        new ArrayList<>(
            sql.list(
                "SELECT b.id, b.fork_commit, (SELECT c.branch_id FROM commits c WHERE c.id = b.fork_commit) FROM branches b WHERE b.fork_commit >= ?",
                row ->
                    new Edge(
                        new Point(new BranchId(row.getLong(1)), 0),
                        new Point(new BranchId(row.getLong(3)), row.getLong(2))),
                oldest));
    links.stream()
        .filter(stored -> stored.link().kind() == Link.Kind.MERGE)
        .forEach(merge -> edges.add(new Edge(merge.commit(), merge.link().other())));
    // All that leads to an edge's child has a later parent than the edge has.
    edges.sort(Comparator.comparingLong((Edge edge) -> edge.parent().commit()).reversed());
    for (Edge edge : edges) {
      BitSet refs = reaching(edge.child());
      if (!refs.isEmpty()) {
        arrivals.computeIfAbsent(edge.parent(), unused -> new ArrayList<>()).add(refs);
        arrive(edge.parent(), refs);
      }
    }
  }

  private void arrive(Point point, BitSet refs) {
    BitSet above = reaching(point);
    NavigableMap<Long, BitSet> line =
        reaching.computeIfAbsent(point.branch(), unused -> new TreeMap<>());
    line.putIfAbsent(point.commit(), above);
    line.headMap(point.commit(), true).values().forEach(below -> below.or(refs));
  }

  /** A copy of the refs that reach a commit. */
  BitSet reaching(Point point) {
    return Optional.ofNullable(reaching.get(point.branch()))
        .map(line -> line.ceilingEntry(point.commit()))
        .map(entry -> (BitSet) entry.getValue().clone())
        .orElseGet(BitSet::new);
  }

  /** The forks and merged commits whose refs do not all come through one child. */
  List<Point> partings() {
    return arrivals.keySet().stream().filter(this::partAt).toList();
  }

  private boolean partAt(Point point) {
    BitSet all = reaching(point);
    return !all.equals(reaching(new Point(point.branch(), point.commit() + 1)))
        && !arrivals.getOrDefault(point, List.of()).contains(all);
  }
}
