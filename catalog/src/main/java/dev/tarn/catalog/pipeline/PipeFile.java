package dev.tarn.catalog.pipeline;

import dev.tarn.catalog.CommitId;
import java.time.Instant;
import java.util.Optional;

/**
 * What a pipe knows of one file.
 *
 * @param version the file's when it was last looked at, or when it was loaded; empty if it has only
 *     been named
 * @param notedAt when it came into this state
 * @param dueAt when it is to be looked at
 * @param commit the one that has its rows
 */
public record PipeFile(
    String path,
    State state,
    String version,
    long bytes,
    Instant notedAt,
    Optional<Instant> dueAt,
    Optional<CommitId> commit,
    Optional<String> error) {
  /** The names of the constants are stored. */
  public enum State {
    WAITING,
    LOADED,
    /** Set aside, with none of its rows loaded. */
    FAILED,
    /** Loaded, and different since. */
    CHANGED
  }

  public static PipeFile waiting(
      String path, String version, long bytes, Instant now, Instant dueAt) {
    return new PipeFile(
        path,
        State.WAITING,
        version,
        bytes,
        now,
        Optional.of(dueAt),
        Optional.empty(),
        Optional.empty());
  }

  public boolean isLoaded() {
    return state == State.LOADED || state == State.CHANGED;
  }

  /** The same, with nothing more to look at. */
  public PipeFile atRest() {
    return new PipeFile(path, state, version, bytes, notedAt, Optional.empty(), commit, error);
  }

  public PipeFile becoming(State other, Instant now, String cause) {
    return new PipeFile(
        path, other, version, bytes, now, Optional.empty(), commit, Optional.of(cause));
  }

  public PipeFile dueAt(Instant time) {
    return new PipeFile(path, state, version, bytes, notedAt, Optional.of(time), commit, error);
  }
}
