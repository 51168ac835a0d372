package dev.tarn.catalog.pipeline;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.store.Step;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One refresh of a dynamic table. It is stored with the refresh's commit, if that makes one.
 *
 * @param mode absent if it failed
 * @param reason why it was full
 * @param source the commit whose rows it read
 */
public record RefreshRecord(
    PipelineId pipeline,
    Instant startedAt,
    Duration duration,
    Optional<Mode> mode,
    Optional<String> reason,
    CommitId source,
    long rowsInserted,
    long rowsDeleted,
    Optional<String> error) {

  /** How many are kept of each table. */
  public static final int KEPT = 1000;

  private static final String LAST =
      "(SELECT coalesce(max(number), 0) FROM refreshes WHERE pipeline_id = ?)";

  /** The names of the constants are stored. */
  public enum Mode {
    INCREMENTAL,
    FULL
  }

  /** A record, and the commit that it came with. */
  public record Stored(RefreshRecord refresh, Optional<CommitId> commit) {}

  /** Oldest first. */
  public static List<Stored> of(PipelineStore store, PipelineId pipeline) {
    return store
        .database()
        .reader()
        .list(
            "SELECT * FROM refreshes WHERE pipeline_id = ? ORDER BY number",
            RefreshRecord::read,
            pipeline.value());
  }

  private static Stored read(ResultSet row) throws SQLException {
    return new Stored(
        new RefreshRecord(
            new PipelineId(row.getLong("pipeline_id")),
            Sql.instant(row.getLong("started_at")),
            Duration.ofMillis(row.getLong("duration")),
            Optional.ofNullable(row.getString("mode")).map(Mode::valueOf),
            Optional.ofNullable(row.getString("reason")),
            new CommitId(row.getLong("source_commit")),
            row.getLong("rows_inserted"),
            row.getLong("rows_deleted"),
            Optional.ofNullable(row.getString("error"))),
        Sql.optionalLong(row, "commit_id").stream().mapToObj(CommitId::new).findFirst());
  }

  /** Adds it, in a transaction under the lake's lock. */
  public void write(Sql sql, Optional<CommitId> commit) {
    long id = pipeline.value();
    sql.defer(
        "INSERT INTO refreshes VALUES (?, " + LAST + " + 1, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        id,
        id,
        Sql.micros(startedAt),
        duration.toMillis(),
        mode.map(Mode::name).orElse(null),
        reason.orElse(null),
        source.value(),
        commit.map(CommitId::value).orElse(null),
        rowsInserted,
        rowsDeleted,
        error.map(Step::storableError).orElse(null));
    sql.defer(
        "DELETE FROM refreshes WHERE pipeline_id = ? AND number <= " + LAST + " - " + KEPT, id, id);
  }
}
