package dev.tarn.pipeline.mirror.state;

import dev.tarn.pipeline.mirror.source.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * How far a mirror has come.
 *
 * @param changes the last {@code _position} of its histories
 * @param asOf the latest time of the source that the lake is known to show
 * @param delay how old the oldest change was when it became visible; absent while the mirror is
 *     behind by an amount that only {@code asOf} tells
 */
public record Mark(Position position, long changes, Instant asOf, Optional<Duration> delay) {
  /** The {@code _position} of the entry that tells of the table's emptying before a new copy. */
  public long beforeCopy() {
    return changes + 1;
  }

  /** The {@code _position} of a copy's rows. Changes are numbered from the next. */
  public long ofCopy() {
    return changes + 2;
  }

  public Mark caughtUp(Position reached, Instant now) {
    return new Mark(reached, changes, now, Optional.of(Duration.ZERO));
  }

  public Mark behind() {
    return new Mark(position, changes, asOf, Optional.empty());
  }
}
