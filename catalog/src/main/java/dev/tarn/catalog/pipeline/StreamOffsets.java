package dev.tarn.catalog.pipeline;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.retention.Holds;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Where streams stand. A stream's offset is its {@link Hold}, with a short record of its moves, so
 * that a transaction finds it as of its own snapshot.
 */
public record StreamOffsets(Catalog catalog) {
  /**
   * A stream as one snapshot sees it.
   *
   * @param hold as it is now
   * @param start the commit after which its unread changes begin, if the snapshot has any
   * @param overtaken whether a later commit has consumed from it
   */
  public record Offset(Holds.Position hold, Optional<CommitId> start, boolean overtaken) {}

  /** Absent if the stream's creation has not been committed, or its drop has. */
  public Optional<Offset> at(PipelineId stream, CommitId snapshot) {
    // The hold is read first, so that any move which it shows is found below.
    Optional<Holds.Position> now = catalog.retention().holds().of(stream);
    Optional<CommitId> earlier =
        catalog
            .pipelines()
            .database()
            .reader()
            .first(
                "SELECT start_commit FROM stream_moves WHERE pipeline_id = ? AND moved_at > ? ORDER BY moved_at LIMIT 1",
                row -> new CommitId(row.getLong(1)),
                stream.value(),
                snapshot.value());
    return now.map(
        hold ->
            new Offset(
                hold,
                earlier.or(hold::start).filter(start -> start.value() < snapshot.value()),
                earlier.isPresent()));
  }

  /** Moves a stream that has unread changes up to a snapshot, unless another has moved it since. */
  public record Move(Pipeline stream, Offset from, CommitId snapshot) implements Attachment {
    @Override
    public Optional<Conflict> check(Sql sql) {
      boolean unmoved =
          !from.overtaken()
              && sql.number(
                      "SELECT count(*) FROM holds WHERE pipeline_id = ? AND commit_id = ?",
                      stream.id().value(),
                      from.hold().commit().value())
                  > 0;
      return unmoved ? Optional.empty() : Optional.of(new Conflict.Aborted(lostRace(stream)));
    }

    @Override
    public void write(Sql sql, CommitId commit) {
      long id = stream.id().value();
      sql.defer(
          "UPDATE holds SET commit_id = ?, lapsed_at = NULL WHERE pipeline_id = ?",
          snapshot.value(),
          id);
      sql.defer(
          "DELETE FROM stream_moves WHERE pipeline_id = ? AND moved_at <= (SELECT min(commit_id) FROM readers)",
          id);
      sql.append("stream_moves", id, commit.value(), from.start().orElseThrow().value());
    }
  }

  /** Changes for how long a stream's unread changes are kept. A hold that has lapsed stays so. */
  public record Keeping(PipelineId stream, Duration keep) implements Attachment {
    @Override
    public void write(Sql sql, CommitId commit) {
      sql.defer(
          "UPDATE holds SET keep = ? WHERE pipeline_id = ?",
          TimeUnit.MICROSECONDS.convert(keep),
          stream.value());
    }
  }

  public static TarnException lostRace(Pipeline stream) {
    return new TarnException(
            ErrorCode.SERIALIZATION_FAILURE,
            "could not serialize access, since another transaction has consumed or dropped %s",
            stream.title())
        .withHint("Run the transaction again.");
  }
}
