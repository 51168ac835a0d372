package dev.tarn.catalog.retention;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where each {@link Hold} stands, and what it keeps. */
public final class Holds {
  // One statement reads a position with its first change, since a later one may find that swept.
  private static final String SELECT =
      """
      SELECT h.*, c.id, c.parent_id, c.committed_at FROM
        (SELECT o.pipeline_id, o.commit_id, o.keep, o.lapsed_at,
                min((SELECT e.from_commit FROM entries e
                     WHERE e.branch_id = 1 AND e.object_id = o.object_id AND e.from_commit > o.commit_id AND e.effect <> 'MOVED'
                     ORDER BY e.from_commit LIMIT 1)) AS first_change
           FROM holds o %s GROUP BY o.pipeline_id, o.commit_id, o.keep, o.lapsed_at) h
        LEFT JOIN commits c ON c.id = h.first_change AND h.lapsed_at IS NULL
      """;

  private final Database database;
  private final Clock clock;

  /**
   * Where a pipeline stands.
   *
   * @param commit as it was stored. It may have expired, while nothing changed after it.
   * @param start the commit just before the first unread change, at which the objects give the same
   *     answers as at {@code commit}. It is absent if only upkeep has touched them since.
   * @param until when the hold lapses. It is absent if nothing is unread, or if it has lapsed,
   *     after which {@code start} can be read only for as long as retention keeps it.
   */
  public record Position(CommitId commit, Optional<CommitId> start, Optional<Instant> until) {
    public boolean hasLapsed() {
      return start.isPresent() && until.isEmpty();
    }

    /** The start, if a snapshot of main has an unread change. */
    public Optional<CommitId> startFor(CommitId snapshot) {
      return start.filter(before -> before.value() < snapshot.value());
    }
  }

  /** What had not ended by {@code from} is kept of these objects. */
  public record Kept(Liveness.Holder holder, Set<ObjectId> objects, Moment from) {}

  private record Row(PipelineId pipeline, Position position, Moment beforeChange) {}

  Holds(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  /** As of now, which may be later than the caller's snapshot. */
  public Optional<Position> of(PipelineId pipeline) {
    return database
        .reader()
        .first(SELECT.formatted("WHERE o.pipeline_id = ?"), Holds::read, pipeline.value())
        .map(Row::position);
  }

  /** Ends the holds whose time is up. Each notes its start first, by which its reader finds out. */
  public void lapse() {
    for (Row row : database.reader().list(SELECT.formatted(""), Holds::read)) {
      Position position = row.position();
      if (position.until().filter(clock.instant()::isAfter).isPresent()) {
        database.write(
            sql ->
                sql.update(
                    "UPDATE holds SET lapsed_at = ? WHERE pipeline_id = ? AND commit_id = ?",
                    position.start().orElseThrow().value(),
                    row.pipeline().value(),
                    position.commit().value()));
      }
    }
  }

  /** The holds that keep anything, had those lapsed whose time was up by then. */
  static List<Kept> standing(Sql sql, Instant time) {
    // A backup's take over from a pipeline's, so they are read last.
    List<Kept> kept = new ArrayList<>(ofPipelines(sql, time));
    kept.addAll(
        sql.list(
            "SELECT * FROM backup_holds",
            row ->
                new Kept(
                    new Liveness.Holder(Pin.BACKUP, Optional.of(row.getString("backup_id"))),
                    Set.of(new ObjectId(row.getLong("object_id"))),
                    new Moment(row.getLong("commit_id"), row.getLong("lake_time")))));
    return kept;
  }

  /** As {@link #standing}, without those of backups. */
  public static List<Kept> ofPipelines(Sql sql, Instant time) {
    List<Kept> kept = new ArrayList<>();
    for (Row row : sql.list(SELECT.formatted(""), Holds::read)) {
      if (row.position().until().filter(until -> !time.isAfter(until)).isPresent()) {
        List<Map.Entry<String, ObjectId>> objects =
            sql.list(
                "SELECT p.kind, h.object_id FROM holds h JOIN pipelines p ON p.id = h.pipeline_id WHERE p.id = ?",
                each -> Map.entry(each.getString(1), new ObjectId(each.getLong(2))),
                row.pipeline().value());
        if (!objects.isEmpty()) {
          kept.add(
              new Kept(
                  new Liveness.Holder(
                      Pipeline.Kind.valueOf(objects.get(0).getKey()).noun(),
                      Optional.of(Long.toString(row.pipeline().value()))),
                  objects.stream().map(Map.Entry::getValue).collect(toSet()),
                  row.beforeChange()));
        }
      }
    }
    return kept;
  }

  private static Row read(ResultSet row) throws SQLException {
    CommitId commit = new CommitId(row.getLong("commit_id"));
    long changedAt = row.getLong("committed_at");
    Position position =
        Sql.optionalLong(row, "id").isPresent()
            ? new Position(
                commit,
                Optional.of(new CommitId(row.getLong("parent_id"))),
                Optional.of(Sql.instant(changedAt).plus(row.getLong("keep"), ChronoUnit.MICROS)))
            : new Position(
                commit,
                Sql.optionalLong(row, "lapsed_at").stream().mapToObj(CommitId::new).findFirst(),
                Optional.empty());
    return new Row(
        new PipelineId(row.getLong("pipeline_id")),
        position,
        new Moment(row.getLong("id") - 1, changedAt - 1));
  }
}
