package dev.tarn.catalog.retention;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How much of the past is over, for one object or for all. Neither moment ever goes back.
 *
 * @param expired what had ended by then cannot be named any more
 * @param reclaimed what had ended by then may be deleted. Leases hold it behind {@code expired}.
 */
public record Horizon(Moment expired, Moment reclaimed) {

  /**
   * A horizon as it is stored.
   *
   * @param firstCommit the object's first
   * @param lastCommit the last that changed it at or before the horizon
   */
  public record Row(ObjectId object, Horizon horizon, long firstCommit, long lastCommit) {
    static Row read(ResultSet row) throws SQLException {
      return new Row(
          new ObjectId(row.getLong("object_id")),
          new Horizon(
              new Moment(row.getLong("commit_id"), row.getLong("lake_time")),
              new Moment(row.getLong("reclaimed_commit"), row.getLong("reclaimed_time"))),
          row.getLong("first_commit"),
          row.getLong("last_commit"));
    }

    /** The horizon of all objects. */
    public static Row ofLake(Horizon horizon) {
      return new Row(ObjectId.ROOT, horizon, 0, Long.MAX_VALUE);
    }

    private Row upTo(Moment limit) {
      return new Row(
          object,
          new Horizon(horizon.expired.min(limit), horizon.reclaimed.min(limit)),
          firstCommit,
          object.equals(ObjectId.ROOT) ? lastCommit : Math.min(lastCommit, limit.commit()));
    }

    private Row max(Row other) {
      return new Row(
          object,
          horizon.max(other.horizon),
          Math.min(firstCommit, other.firstCommit),
          Math.max(lastCommit, other.lastCommit));
    }

    void write(Sql sql) {
      sql.appendOr(
          """
          ON CONFLICT (object_id) DO UPDATE SET commit_id = excluded.commit_id, lake_time = excluded.lake_time,
            reclaimed_commit = excluded.reclaimed_commit, reclaimed_time = excluded.reclaimed_time,
            first_commit = excluded.first_commit, last_commit = excluded.last_commit
          """,
          "horizons",
          object.value(),
          horizon.expired.commit(),
          horizon.expired.time(),
          horizon.reclaimed.commit(),
          horizon.reclaimed.time(),
          firstCommit,
          lastCommit);
    }
  }

  /**
   * The horizon once all before {@code cutoff} has expired, while readers use all after {@code
   * leased}.
   */
  public Horizon advanced(Moment cutoff, Moment leased) {
    Moment later = expired.max(cutoff);
    return new Horizon(later, reclaimed.max(later.min(leased)));
  }

  public Horizon max(Horizon other) {
    return new Horizon(expired.max(other.expired), reclaimed.max(other.reclaimed));
  }

  /**
   * Moves a restored database's horizons up to those of a later one, but not past its own present.
   */
  public static void catchUp(Sql sql, List<Row> later) {
    Moment now = Moment.now(sql);
    Map<ObjectId, Row> rows = new HashMap<>();
    Stream.concat(
            all(sql).stream(),
            later.stream().filter(row -> row.firstCommit <= now.commit()).map(row -> row.upTo(now)))
        .forEach(row -> rows.merge(row.object, row, Row::max));
    rows.values().forEach(row -> row.write(sql));
  }

  static List<Row> all(Sql sql) {
    return sql.list("SELECT * FROM horizons", Row::read);
  }
}
