package dev.tarn.catalog;

import dev.tarn.catalog.Lineage.Segment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * One object's entries along a line of commits. A reading costs only the range that it asks for.
 */
public final class Revisions {
  private static final int PAGE = 1000;
  private static final String IN_RANGE =
      " WHERE branch_id = ? AND object_id = ? AND from_commit > ? AND from_commit <= ?";

  private final Sql sql;
  private final Lineage lineage;
  private final ObjectId object;

  Revisions(Sql sql, Lineage lineage, ObjectId object) {
    this.sql = sql;
    this.lineage = lineage;
    this.object = object;
  }

  /** Visits those after a commit of the line, oldest first, in bounded memory. */
  public void forEachAfter(CommitId after, Consumer<Revision> action) {
    for (Segment segment : segmentsAfter(after)) {
      long last = after.value();
      List<Revision> page;
      do {
        page = page(segment, last);
        for (Revision revision : page) {
          action.accept(revision);
          last = revision.commit().id().value();
        }
      } while (page.size() == PAGE);
    }
  }

  private List<Revision> page(Segment segment, long after) {
    return sql.list(
        "SELECT e.*, "
            + CatalogSnapshot.COMMIT_COLUMNS
            + " FROM (SELECT * FROM entries"
            + IN_RANGE
            + " ORDER BY from_commit LIMIT "
            + PAGE
            + ") e JOIN commits c ON c.id = e.from_commit ORDER BY e.from_commit",
        row ->
            new Revision(
                CatalogSnapshot.readCommit(row),
                StoredNamespace.readEntry(row),
                Effect.valueOf(row.getString("effect")),
                row.getLong("rows_added"),
                row.getLong("rows_removed")),
        segment.branch().value(),
        object.value(),
        after,
        segment.last());
  }

  /** The entries in whose places the commits after this one put another version. */
  public List<Entry> replacedAfter(CommitId after) {
    List<Entry> replaced = new ArrayList<>();
    for (Segment segment : segmentsAfter(after)) {
      List<Segment> line = lineage.segments();
      Lineage ofSegment = new Lineage(line.subList(line.indexOf(segment), line.size()));
      sql.list(
              "SELECT from_commit FROM entries" + IN_RANGE + " AND effect = 'REPLACED'",
              row -> row.getLong(1),
              segment.branch().value(),
              object.value(),
              after.value(),
              segment.last())
          .forEach(
              commit ->
                  new StoredNamespace(sql, ofSegment.upTo(commit - 1))
                      .live(object)
                      .ifPresent(replaced::add));
    }
    return replaced;
  }

  private List<Segment> segmentsAfter(CommitId after) {
    List<Segment> segments = new ArrayList<>(lineage.segments());
    segments.removeIf(segment -> segment.last() <= after.value());
    Collections.reverse(segments);
    return segments;
  }
}
