package dev.tarn.catalog.sharing;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import java.time.Instant;
import java.util.Set;

/**
 * A folder with an Iceberg table of what some principals may see of one table or view. It only ever
 * gains rows.
 *
 * @param usedAt its last load, to within minutes, or when it was replaced
 */
public record Projection(
    String folder,
    Source source,
    State state,
    Position position,
    Content content,
    Instant createdAt,
    Instant usedAt) {
  /** Where a folder is in its life. */
  public enum State {
    BUILDING,
    CURRENT,
    /** Some of its rows have left the source. A scan that has begun may go on. */
    REPLACED,
    /** It may hold what its readers have lost the right to see, or it is being deleted. */
    WITHDRAWN
  }

  /**
   * What it is a projection of.
   *
   * @param recipe a digest of all that decides its rows, but for the rows of its inputs
   */
  public record Source(String recipe, ObjectId object, String ref, Set<ObjectId> inputs) {}

  /** The commits at which its source was read, and the tables that its rules read. */
  public record Position(CommitId rows, CommitId rules) {
    public Position max(Position other) {
      return new Position(
          new CommitId(Math.max(rows.value(), other.rows.value())),
          new CommitId(Math.max(rules.value(), other.rules.value())));
    }
  }

  /** Its latest snapshot, whose id also names the metadata file. */
  public record Content(long snapshot, long rows, long files, long bytes) {
    public static final Content NONE = new Content(0, 0, 0, 0);
  }
}
