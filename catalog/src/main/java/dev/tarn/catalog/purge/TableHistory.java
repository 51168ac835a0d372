package dev.tarn.catalog.purge;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.util.List;

/**
 * All entries that one table has, on any branch, kept or expired.
 *
 * @param stretches in the order of their first commits
 */
public record TableHistory(ObjectId table, List<Stretch> stretches) {
  private static final String OF_TABLE =
      " FROM entries WHERE branch_id IN (SELECT id FROM branches) AND object_id = ?";

  /** The entries of one branch that name one metadata file. */
  public record Stretch(BranchId branch, String version, long first, long last) {}

  static TableHistory read(Sql sql, ObjectId table) {
    return new TableHistory(
        table,
        sql.list(
            "SELECT branch_id, version, min(from_commit), max(from_commit)"
                + OF_TABLE
                + " GROUP BY branch_id, version ORDER BY 3",
            row ->
                new Stretch(
                    new BranchId(row.getLong(1)), row.getString(2), row.getLong(3), row.getLong(4)),
            table.value()));
  }

  public long lastCommit() {
    return stretches.stream().mapToLong(Stretch::last).max().orElse(0);
  }
}
