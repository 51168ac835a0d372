package dev.tarn.catalog.purge;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Bytes;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.retention.Moment;
import dev.tarn.catalog.sharing.Projections;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Puts a rewritten history in the place of a table's, in one transaction.
 *
 * @param versions the new metadata file for each old one. Its copy is among the purge's drafts.
 * @param pieces new contents by commit
 * @param doomed the files that the table then no longer reaches
 * @param guard is checked as by a commit
 */
public record Swap(
    long purge,
    TableHistory seen,
    Map<String, String> versions,
    Map<Long, Bytes> pieces,
    Collection<String> doomed,
    Set<String> folders,
    long rows,
    Attachment guard) {
  /** Returns false, and changes nothing, if the history is no longer the one that was seen. */
  public boolean apply(Purges purges, int drafts) {
    ObjectId table = seen.table();
    boolean applied =
        purges
            .database()
            .write(
                sql -> {
                  if (!TableHistory.read(sql, table).equals(seen)) {
                    return false;
                  } else if (guard.check(sql).orElse(null) instanceof Conflict.Aborted refusal) {
                    throw refusal.cause();
                  } else if (sql.update(
                          "DELETE FROM purge_files WHERE purge_id = ? AND role = ?",
                          purge,
                          Purges.DRAFT)
                      != drafts) {
                    throw new TarnException(
                        ErrorCode.OBJECT_IN_USE, "another session is at work on purge %d", purge);
                  }
                  replace(sql, table.value());
                  doomed.forEach(
                      location ->
                          sql.appendIfAbsent("purge_files", purge, Purges.DOOMED, location));
                  sql.defer(
                      "UPDATE purges SET row_count = row_count + ? WHERE id = ?", rows, purge);
                  Projections.withdrawReadersOf(sql, table);
                  // A run of clean-up that has judged the old history starts again.
                  sql.defer("UPDATE retention SET latest_run = latest_run + 1");
                  long time = Moment.tick(sql, purges.clock().instant());
                  sql.append("erasures", time, table.value(), String.join("\n", folders));
                  sql.defer("UPDATE counter SET last_erasure = ?", time);
                  return true;
                });
    purges.database().erasures().refresh();
    return applied;
  }

  private void replace(Sql sql, long table) {
    for (TableHistory.Stretch stretch : seen.stretches()) {
      Optional.ofNullable(versions.get(stretch.version()))
          .ifPresent(
              version ->
                  sql.defer(
                      "UPDATE entries SET version = ? WHERE branch_id = ? AND object_id = ? AND from_commit >= ? AND from_commit <= ? AND version = ?",
                      version,
                      stretch.branch().value(),
                      table,
                      stretch.first(),
                      stretch.last(),
                      stretch.version()));
    }
    pieces.forEach(
        (commit, content) ->
            sql.defer(
                "UPDATE tails SET content = ? WHERE object_id = ? AND commit_id = ?",
                content.array(),
                table,
                commit));
    sql.defer("DELETE FROM derivatives WHERE object_id = ?", table);
  }
}
