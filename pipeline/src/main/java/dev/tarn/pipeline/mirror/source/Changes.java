package dev.tarn.pipeline.mirror.source;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Takes what a {@link Feed} delivers: whole transactions in the order of their commits. All calls
 * since the last {@link #commit} or {@link #idle} are one transaction. A table is named by its id.
 */
public interface Changes {
  void insert(String table, Row row);

  /**
   * One call, also if the key has changed.
   *
   * @param before has the old key at least, and all values if the table has whole old rows. It may
   *     be null only for a table without those, if the key is as it was.
   */
  void update(String table, @Nullable Row before, Row after);

  /** The row has the key at least, and all values if the table has whole old rows. */
  void delete(String table, Row before);

  void truncate(String table);

  /**
   * From here on, the table has this name, key, notes and columns. The mirror works out what was
   * added, dropped, renamed or widened, and stops at what it cannot follow. A change that the log
   * does not show is told too, within seconds, before the next {@link #commit} or {@link #idle}.
   */
  void reshape(SourceTable table);

  /**
   * The table's rows have changed in a way that the log does not show, or its shape cannot be told.
   * The mirror drops this transaction, copies the table again, and opens a new feed. So nothing
   * that follows need be right, as long as a commit or idle does follow, at or before the position
   * that a new snapshot would have.
   *
   * @param reason such as {@code the source rewrote the table}
   */
  void recopy(String table, String reason);

  /** The table is gone, and nothing more comes for it. */
  void dropped(String table);

  /**
   * Ends a transaction, which may have had no calls.
   *
   * @param position just after it. A snapshot holds it just if this is not after the snapshot's.
   * @param time when the source committed it
   */
  void commit(Position position, Instant time);

  /**
   * Between transactions: every one up to here has been delivered. While no followed table changes,
   * this comes about each second if the log has moved. It, or a commit, soon reaches the position
   * of any snapshot that was taken, even if the source is at rest.
   */
  void idle(Position position);
}
