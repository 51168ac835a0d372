package dev.tarn.rest.simulation;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Ref;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The lake as the model has it: what each commit holds, and which commits it must still give. */
final class ModelLake {
  private final SortedMap<Long, Version> commits = new TreeMap<>();
  private final SortedMap<String, Version> branches = new TreeMap<>();
  private final SortedMap<String, Version> tags = new TreeMap<>();
  private Instant expiredBefore = Instant.MIN;

  /** The tables at one commit. A dropped one is absent. */
  record Version(
      long commit,
      String branch,
      Optional<Version> parent,
      Optional<Origin> origin,
      Instant time,
      boolean upkeep,
      SortedMap<String, ModelTable> tables) {
    /** This version and those before it, newest first. */
    List<Version> ancestry() {
      return Stream.iterate(
              Optional.of(this), Optional::isPresent, version -> version.get().parent())
          .map(Optional::get)
          .toList();
    }

    /** What its branch has shown while the lake's last commit was this one or a later one. */
    List<Version> since(long last) {
      List<Version> all = ancestry();
      return all.subList(
          0, 1 + (int) all.stream().filter(version -> version.commit > last).count());
    }

    Optional<ModelTable> table(String name) {
      return Optional.ofNullable(tables.get(name));
    }

    Optional<Version> from(Origin.Kind kind) {
      return origin.filter(each -> each.kind() == kind).map(Origin::of);
    }

    /** Its pick or revert, and those of a commit that it picked. */
    List<Origin> carried() {
      return origin
          .filter(each -> each.kind() == Origin.Kind.PICK || each.kind() == Origin.Kind.REVERT)
          .map(Origin::withCarried)
          .orElse(List.of());
    }

    /** Whether it made the change, first or again. */
    boolean makes(Origin change) {
      return Origin.picking(this).withCarried().contains(change);
    }

    boolean redefines(String name) {
      return parent
          .flatMap(before -> before.table(name))
          .flatMap(before -> table(name).map(after -> after.isRedefined(before)))
          .orElse(false);
    }

    /** The tables with this one put in. */
    SortedMap<String, ModelTable> with(ModelTable table) {
      SortedMap<String, ModelTable> next = new TreeMap<>(tables);
      next.put(table.name(), table);
      return next;
    }

    @Override
    public String toString() {
      return "commit " + commit;
    }
  }

  ModelLake(long commit, Instant time) {
    branches.put(
        Ref.MAIN,
        new Version(
            commit, Ref.MAIN, Optional.empty(), Optional.empty(), time, false, new TreeMap<>()));
  }

  void commit(
      long id,
      String branch,
      Optional<Origin> origin,
      Instant time,
      boolean upkeep,
      SortedMap<String, ModelTable> tables) {
    Version version =
        new Version(id, branch, Optional.of(head(branch)), origin, time, upkeep, tables);
    commits.put(id, version);
    branches.put(branch, version);
  }

  Collection<Version> commits() {
    return commits.values();
  }

  /** The commit itself, or if it is upkeep, the user's that it follows. */
  long lastChange(long commit) {
    Version version = commits.get(commit);
    return version != null && version.upkeep()
        ? lastChange(version.parent().orElseThrow().commit())
        : commit;
  }

  /** By name; a step changes them in place. */
  SortedMap<String, Version> branches() {
    return branches;
  }

  /** By name; a step changes them in place. */
  SortedMap<String, Version> tags() {
    return tags;
  }

  List<String> refs() {
    return Stream.concat(branches.keySet().stream(), tags.keySet().stream()).toList();
  }

  boolean hasRef(String ref) {
    return branches.containsKey(ref) || tags.containsKey(ref);
  }

  Version head(String ref) {
    return requireNonNull(branches.getOrDefault(ref, tags.get(ref)), ref);
  }

  /** Notes that a clean-up may have expired what is older. */
  void mayExpireBefore(Instant time) {
    expiredBefore = time.isAfter(expiredBefore) ? time : expiredBefore;
  }

  /** Whether the lake must still give this commit. It may give any other, but never a wrong one. */
  boolean retains(Version version) {
    return retainsUnbroken(version)
        || refs().stream().anyMatch(ref -> head(ref).commit() == version.commit());
  }

  /** Whether it must give this commit for being recent, and so all that follow it too. */
  boolean retainsUnbroken(Version version) {
    return version.time().isAfter(expiredBefore)
        && refs().stream()
            .flatMap(ref -> head(ref).ancestry().stream())
            .anyMatch(earlier -> earlier.commit() == version.commit());
  }
}
