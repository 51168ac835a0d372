package dev.tarn.rest.simulation;

import dev.tarn.rest.simulation.ModelLake.Version;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What a commit has to do with another, besides its parent.
 *
 * @param of the commit that it merged, picked, reverted or restored
 */
record Origin(Kind kind, Version of) {
  enum Kind {
    MERGE,
    PICK,
    REVERT,
    RESTORE
  }

  static Origin picking(Version commit) {
    return new Origin(Kind.PICK, commit);
  }

  /** Whoever picks a commit makes its picks and reverts too. */
  List<Origin> withCarried() {
    return Stream.concat(
            Stream.of(this), kind == Kind.PICK ? of.carried().stream() : Stream.empty())
        .toList();
  }

  /** The merge that a pick or a revert is. */
  LakeMerge mergeInto(Map<String, ModelTable> target, Keep keep, Purpose purpose) {
    Version parent = of.parent().orElseThrow();
    return kind == Kind.PICK
        ? LakeMerge.of(parent.tables(), of.tables(), target, keep, purpose)
        : LakeMerge.of(of.tables(), parent.tables(), target, keep, purpose);
  }

  /** By the commit's number, since its whole history would be compared otherwise. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Origin origin
        && kind == origin.kind
        && of.commit() == origin.of.commit();
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind, of.commit());
  }
}
