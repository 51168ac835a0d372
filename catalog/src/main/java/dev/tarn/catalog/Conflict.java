package dev.tarn.catalog;

import dev.tarn.common.TarnException;

/** One reason for which a commit was rejected. */
public sealed interface Conflict {
  /** Another commit changed the object, or used the same ids in it. A rebase may get past this. */
  record Stale(Entry entry) implements Conflict {}

  /** Another object holds the name. */
  record NameTaken(Entry entry) implements Conflict {}

  /** The object's schema, or something that it reads, has been dropped. */
  record Orphaned(Entry entry) implements Conflict {}

  /** The object cannot be dropped, since {@code dependent} lies in it or reads it. */
  record StillNeeded(Entry entry, Entry dependent) implements Conflict {}

  /** The branch has been dropped. */
  record BranchGone() implements Conflict {}

  /** The database failed, and the commit is known not to have been applied. */
  record Aborted(TarnException cause) implements Conflict {}
}
