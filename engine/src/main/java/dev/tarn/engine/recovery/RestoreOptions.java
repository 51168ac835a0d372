package dev.tarn.engine.recovery;

import java.util.Optional;
import java.util.Set;

/**
 * What the operator asks of a restore.
 *
 * @param backup a path or a URL; absent for the newest in the warehouse
 */
public record RestoreOptions(Optional<String> backup, Set<Leave> leaves) {
  /** What a restore does only if it is told to. */
  public enum Leave {
    /** Overwrites the lake that the database holds. */
    REPLACE,
    /** Rebuilds from the warehouse's metadata files, though there are backups. */
    WITHOUT_BACKUP,
    /** Goes on without the master key, and so without what it sealed. */
    FORGET_KEY,
    /** Takes a backup whose files clean-up no longer keeps. */
    EXPIRED
  }

  public static RestoreOptions of(Optional<String> backup, Leave... leaves) {
    return new RestoreOptions(backup, Set.of(leaves));
  }

  boolean has(Leave leave) {
    return leaves.contains(leave);
  }
}
