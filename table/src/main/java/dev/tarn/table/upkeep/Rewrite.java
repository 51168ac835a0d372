package dev.tarn.table.upkeep;

import dev.tarn.catalog.Run;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Data files that one commit replaces: for each of their partitions, by one file or few. */
record Rewrite(Run.Kind kind, List<Candidate> files) {
  long bytes() {
    return files.stream().mapToLong(Candidate::bytes).sum();
  }

  /** Joins the first groups, of different partitions, as far as that is still a bounded job. */
  static Optional<Rewrite> joining(List<Rewrite> groups, long mostBytes) {
    if (groups.isEmpty()) {
      return Optional.empty();
    }
    Rewrite first = groups.get(0);
    List<Candidate> files = new ArrayList<>(first.files);
    Set<Integer> partitions = new HashSet<>(Set.of(first.partition()));
    long bytes = first.bytes();
    for (Rewrite group : groups) {
      if (group.kind == first.kind
          && bytes + group.bytes() <= mostBytes
          && files.size() + group.files.size() <= MOST_FILES
          && partitions.size() < MOST_PARTITIONS
          && partitions.add(group.partition())) {
        files.addAll(group.files);
        bytes += group.bytes();
      }
    }
    return Optional.of(new Rewrite(first.kind, files));
  }

  private int partition() {
    return files.get(0).partition();
  }

  static final int MOST_FILES = 1000;

  /** DuckDB keeps 100 files open, and beyond that starts second files for partitions. */
  private static final int MOST_PARTITIONS = 64;
}
