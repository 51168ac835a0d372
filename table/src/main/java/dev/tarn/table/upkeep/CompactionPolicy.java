package dev.tarn.table.upkeep;

import static java.util.stream.Collectors.groupingBy;

import dev.tarn.catalog.Run;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which data files to rewrite, as a function of the files alone. In the background, every rewrite
 * has been paid for: by the rows deleted from its files, or by the growth that {@link Tiers}
 * demands.
 *
 * @param targetBytes the size of a full file. One of half that is never merged.
 */
record CompactionPolicy(long targetBytes) {
  /** At a sixth, a deleted row pays for five live ones, and a scan reads at most a fifth more. */
  static final double WORN_SHARE = 1.0 / 6;

  /** A copy of what a branch inherits frees nothing, since its parent keeps the original. */
  private static final double WORN_SHARE_IF_INHERITED = 0.5;

  /** Tarn's own delete files are merged in tiers, and stay below this. Other engines' pile up. */
  private static final int MANY_DELETE_FILES = 16;

  private static final Tiers GROWING = new Tiers(8, 6);

  /** Nothing more is coming that a merge could wait for. */
  private static final Tiers SETTLED = new Tiers(2, 2);

  /** The background's next job, if one that reads at most {@code mostBytes} is due. */
  Optional<Rewrite> next(List<Candidate> files, long mostBytes) {
    List<Rewrite> groups = new ArrayList<>();
    for (List<Candidate> partition : partitions(files)) {
      applyDeletes(partition, mostBytes)
          .or(() -> merge(partition, mostBytes))
          .ifPresent(groups::add);
    }
    // First what spares readers the most files for each byte.
    groups.sort(Comparator.comparingLong(group -> group.bytes() / group.files().size()));
    return Rewrite.joining(groups, Math.min(mostBytes, targetBytes));
  }

  private Optional<Rewrite> applyDeletes(List<Candidate> partition, long mostBytes) {
    List<Candidate> worn =
        partition.stream().filter(file -> isWorn(file) && file.bytes() <= mostBytes).toList();
    if (worn.isEmpty()) {
      return Optional.empty();
    }
    List<Candidate> chosen = new ArrayList<>(worn.subList(0, 1));
    fill(chosen, worn.subList(1, worn.size()), targetBytes, mostBytes);
    // The new versions of the deleted rows lie in small files. Taking those along saves their next
    // merge.
    long paidFor = liveBytes(chosen);
    fill(
        chosen,
        ascending(small(partition).stream().filter(file -> !isWorn(file)).toList()),
        Math.min(targetBytes, paidFor + paidFor / 2),
        mostBytes);
    return Optional.of(new Rewrite(Run.Kind.APPLY_DELETES, chosen));
  }

  private static boolean isWorn(Candidate file) {
    return file.deletedShare() >= (file.inherited() ? WORN_SHARE_IF_INHERITED : WORN_SHARE)
        || (file.deleteFiles() >= MANY_DELETE_FILES
            && file.deleteFiles() * Tiers.LEAST_BYTES >= file.bytes() * WORN_SHARE);
  }

  private Optional<Rewrite> merge(List<Candidate> partition, long mostBytes) {
    List<Candidate> small = small(partition);
    Tiers tiers = partition.stream().allMatch(Candidate::settled) ? SETTLED : GROWING;
    List<Candidate> chosen =
        tiers.choose(small, Candidate::bytes, Math.min(targetBytes, mostBytes));
    if (chosen.isEmpty()) {
      // A merge that makes a full file is the last for its rows, so it need not multiply anything.
      List<Candidate> full = new ArrayList<>();
      fill(full, ascending(small), targetBytes, mostBytes);
      chosen = liveBytes(small) > targetBytes && !isSmall(liveBytes(full)) ? full : List.of();
    }
    return chosen.isEmpty()
        ? Optional.empty()
        : Optional.of(new Rewrite(Run.Kind.MERGE_FILES, chosen));
  }

  /** The jobs after which no file has deletes, and each partition has at most one small file. */
  List<Rewrite> thorough(List<Candidate> files) {
    return thorough(files, Set.of());
  }

  /** As {@link #thorough(List)}, and none of the {@code misplaced} files is left. */
  List<Rewrite> thorough(List<Candidate> files, Set<String> misplaced) {
    List<Rewrite> groups = new ArrayList<>();
    for (List<Candidate> partition : partitions(files)) {
      List<Candidate> left =
          partition.stream()
              .filter(
                  file ->
                      file.deleteFiles() > 0
                          || isSmall(file.bytes())
                          || misplaced.contains(file.location()))
              .toList();
      while (!left.isEmpty()) {
        List<Candidate> bin = new ArrayList<>(left.subList(0, 1));
        left = fill(bin, left.subList(1, left.size()), targetBytes, Long.MAX_VALUE);
        if (bin.size() > 1
            || bin.get(0).deleteFiles() > 0
            || misplaced.contains(bin.get(0).location())) {
          groups.add(
              new Rewrite(
                  bin.size() > 1 || bin.get(0).deleteFiles() == 0
                      ? Run.Kind.MERGE_FILES
                      : Run.Kind.APPLY_DELETES,
                  bin));
        }
      }
    }
    return jobs(groups);
  }

  /** The jobs that put each partition's rows in order. A sort needs all of a partition at once. */
  List<Rewrite> sorting(List<Candidate> files) {
    return jobs(
        partitions(files).stream()
            .map(partition -> new Rewrite(Run.Kind.SORT, partition))
            .toList());
  }

  private List<Rewrite> jobs(List<Rewrite> groups) {
    List<Rewrite> jobs = new ArrayList<>();
    List<Rewrite> left = new ArrayList<>(groups);
    while (!left.isEmpty()) {
      Rewrite job = Rewrite.joining(left, targetBytes).orElseThrow();
      Set<Candidate> taken = Set.copyOf(job.files());
      left.removeIf(group -> taken.contains(group.files().get(0)));
      jobs.add(job);
    }
    return jobs;
  }

  /** Adds, in order, each of the files that still fits. Returns the others. */
  private static List<Candidate> fill(
      List<Candidate> chosen, List<Candidate> more, long mostLiveBytes, long mostBytes) {
    List<Candidate> left = new ArrayList<>();
    long live = liveBytes(chosen);
    long read = chosen.stream().mapToLong(Candidate::bytes).sum();
    for (Candidate file : more) {
      if (chosen.size() < Rewrite.MOST_FILES
          && live + file.liveBytes() <= mostLiveBytes
          && read + file.bytes() <= mostBytes) {
        chosen.add(file);
        live += file.liveBytes();
        read += file.bytes();
      } else {
        left.add(file);
      }
    }
    return left;
  }

  private List<Candidate> small(List<Candidate> partition) {
    return partition.stream().filter(file -> !file.inherited() && isSmall(file.bytes())).toList();
  }

  private boolean isSmall(long bytes) {
    return bytes <= targetBytes / 2;
  }

  private static List<Candidate> ascending(List<Candidate> files) {
    return files.stream().sorted(Comparator.comparingLong(Candidate::bytes)).toList();
  }

  private static long liveBytes(List<Candidate> files) {
    return files.stream().mapToLong(Candidate::liveBytes).sum();
  }

  private static Collection<List<Candidate>> partitions(List<Candidate> files) {
    return files.stream()
        .collect(groupingBy(Candidate::partition, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
