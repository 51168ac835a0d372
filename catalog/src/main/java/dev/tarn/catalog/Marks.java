package dev.tarn.catalog;

import java.sql.ResultSet;
import java.sql.SQLException;

/** The highest ids allotted in a table on any branch. No id is ever given two meanings. */
public record Marks(int lastColumnId, int lastPartitionId, long nextRowId) {
  public static final Marks NONE = new Marks(0, 0, 0);

  static final String QUERY =
      "SELECT last_column_id, last_partition_id, next_row_id FROM marks WHERE object_id = ?";

  static Marks read(ResultSet row) throws SQLException {
    return new Marks(row.getInt(1), row.getInt(2), row.getLong(3));
  }

  public Marks max(Marks other) {
    return new Marks(
        Math.max(lastColumnId, other.lastColumnId),
        Math.max(lastPartitionId, other.lastPartitionId),
        Math.max(nextRowId, other.nextRowId));
  }

  /** The ids above {@code from}, up to {@code to}, which a commit puts to use. */
  public record Allotment(Marks from, Marks to) {
    public static final Allotment NONE = new Allotment(Marks.NONE, Marks.NONE);

    boolean isEmpty() {
      return from.equals(to);
    }

    /** Whether someone else has used any of these field ids, given the marks as they are now. */
    public boolean fieldIdsTaken(Marks now) {
      return (to.lastColumnId > from.lastColumnId && now.lastColumnId > from.lastColumnId)
          || (to.lastPartitionId > from.lastPartitionId
              && now.lastPartitionId > from.lastPartitionId);
    }

    boolean rowIdsTaken(Marks now) {
      return to.nextRowId > from.nextRowId && now.nextRowId > from.nextRowId;
    }
  }
}
