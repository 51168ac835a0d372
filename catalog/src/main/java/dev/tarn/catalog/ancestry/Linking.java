package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Optional;

/**
 * Records links with their commit, and pins what later merges will compare with.
 *
 * @param head the target's commit against which the change was worked out
 * @param kept whole commits, the caller's lease on which the pins take over
 */
public record Linking(BranchId branch, CommitId head, List<Link> links, List<CatalogSnapshot> kept)
    implements Attachment {
  /** Two such commits at once may bring the same rows, which no rebase could tell. */
  @Override
  public Optional<Conflict> check(Sql sql) {
    if (sql.number(
            "SELECT count(*) FROM links WHERE commit_id > ? AND branch_id + 0 = ?",
            head.value(),
            branch.value())
        > 0) {
      return Optional.of(
          new Conflict.Aborted(
              new TarnException(
                      ErrorCode.SERIALIZATION_FAILURE,
                      "could not serialize access to the branch: a concurrent transaction also merged, picked, reverted or restored")
                  .withHint("Run the transaction again.")));
    }
    return Optional.empty();
  }

  @Override
  public void write(Sql sql, CommitId commit) {
    for (Link link : links) {
      sql.appendIfAbsent(
          "links",
          commit.value(),
          branch.value(),
          link.kind().name(),
          link.other().commit(),
          link.other().branch().value(),
          link.otherParent());
    }
    // A fork can become a base too, when its branch is long gone.
    kept.stream()
        .flatMap(snapshot -> snapshot.line().stream())
        .map(stretch -> new Point(stretch.branch(), stretch.last()))
        .forEach(point -> MergeBases.pin(point).addLeased(sql));
  }
}
