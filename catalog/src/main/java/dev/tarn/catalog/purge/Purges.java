package dev.tarn.catalog.purge;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.retention.Pin;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The record of purges, and of the files that each has yet to delete. */
public record Purges(Database database, Clock clock) {
  static final String DOOMED = "DOOMED";
  static final String DRAFT = "DRAFT";
  private static final String ON_JOBS =
      " FROM pins p JOIN entries e ON e.branch_id = p.branch_id WHERE p.name LIKE '"
          + Ref.JOB_PREFIX
          + "%'";

  public Purge begin(
      String user, List<ObjectId> tables, String names, String sealedCondition, String timeZone) {
    String ids = tables.stream().map(id -> Long.toString(id.value())).collect(joining(" "));
    long id =
        database.write(
            sql -> {
              long next = sql.number("SELECT coalesce(max(id), 0) + 1 FROM purges");
              sql.append(
                  "purges",
                  next,
                  user,
                  ids,
                  names,
                  sealedCondition,
                  timeZone,
                  0,
                  Sql.micros(clock.instant()),
                  null);
              return next;
            });
    return find(id).orElseThrow();
  }

  public Optional<Purge> find(long id) {
    return database.reader().first("SELECT * FROM purges WHERE id = ?", Purges::read, id);
  }

  public List<Purge> all() {
    return database.reader().list("SELECT * FROM purges ORDER BY id", Purges::read);
  }

  /** What may still hold its rows. */
  public List<String> doomed(long purge) {
    return database
        .reader()
        .list(
            "SELECT location FROM purge_files WHERE purge_id = ? AND role = ?",
            row -> row.getString(1),
            purge,
            DOOMED);
  }

  /** Stores copies of metadata files ahead of the {@link Swap} that puts them to use. */
  public void addDrafts(long purge, Map<String, byte[]> documents) {
    database.write(
        sql -> {
          documents.forEach(
              (location, content) -> {
                sql.appendIfAbsent("documents", location, content);
                sql.appendIfAbsent("purge_files", purge, DRAFT, location);
              });
          return true;
        });
  }

  /** For those of a try that did not come to its swap. Returns their locations. */
  public List<String> dropDrafts(long purge) {
    return database.write(
        sql -> {
          String drafts = "FROM purge_files WHERE purge_id = ? AND role = ?";
          List<String> locations =
              sql.list("SELECT location " + drafts, row -> row.getString(1), purge, DRAFT);
          sql.defer(
              "DELETE FROM documents WHERE location IN (SELECT location " + drafts + ")",
              purge,
              DRAFT);
          sql.defer("DELETE " + drafts, purge, DRAFT);
          return locations;
        });
  }

  /** The names of files can hold values, so they go before the database is scrubbed. */
  public void forgetFiles(long purge) {
    database.reader().update("DELETE FROM purge_files WHERE purge_id = ?", purge);
  }

  public void finish(long purge) {
    database
        .reader()
        .update(
            "UPDATE purges SET sealed_condition = NULL, finished_at = ? WHERE id = ?",
            Sql.micros(clock.instant()),
            purge);
  }

  /**
   * Every table that has had this name on some branch, in any schema of that name, as far as the
   * lake remembers.
   */
  public List<ObjectId> holdersOf(String schema, String name) {
    return database
        .reader()
        .list(
            "SELECT DISTINCT object_id FROM names WHERE parent_id IN (SELECT object_id FROM names WHERE parent_id = ? AND name = ?) AND name = ? AND kind = 'TABLE' ORDER BY 1",
            row -> new ObjectId(row.getLong(1)),
            ObjectId.ROOT.value(),
            schema,
            name);
  }

  /** The same for the internal tables whose names end so. */
  public List<ObjectId> internalEndingIn(String ending) {
    return database
        .reader()
        .list(
            "SELECT DISTINCT object_id FROM names WHERE parent_id = ? AND name LIKE ? ORDER BY 1",
            row -> new ObjectId(row.getLong(1)),
            ObjectId.INTERNAL.value(),
            "%" + ending);
  }

  /**
   * The tables that a job has made and dropped again, such as its copies of streams. A job from
   * which a branch or a tag was made keeps them.
   */
  public List<ObjectId> scratchOfJobs() {
    return database
        .reader()
        .list(
            "SELECT DISTINCT e.object_id"
                + ON_JOBS
                + " AND e.kind = 'TABLE' AND e.dropped = 1 AND NOT EXISTS (SELECT 1 FROM pins o WHERE o.commit_branch = p.branch_id AND o.kind IN (?, ?)) ORDER BY 1",
            row -> new ObjectId(row.getLong(1)),
            Pin.BRANCH,
            Pin.TAG)
        .stream()
        .filter(
            table ->
                historyOf(table).stretches().stream()
                        .map(TableHistory.Stretch::branch)
                        .distinct()
                        .count()
                    == 1)
        .toList();
  }

  /** The tables that have got rows on the retained branch of a job that was not merged. */
  public List<ObjectId> writtenByUnmergedJobs() {
    return database
        .reader()
        .list(
            "SELECT DISTINCT e.object_id"
                + ON_JOBS
                + " AND e.rows_added > 0 AND p.branch_id NOT IN (SELECT other_branch FROM links)",
            row -> new ObjectId(row.getLong(1)));
  }

  /** The pipelines that read a table's changes. */
  public List<PipelineId> followersOf(ObjectId table) {
    return database
        .reader()
        .list(
            "SELECT pipeline_id FROM holds WHERE object_id = ?",
            row -> new PipelineId(row.getLong(1)),
            table.value());
  }

  public List<String> namesOf(ObjectId object) {
    return database
        .reader()
        .list(
            "SELECT DISTINCT name FROM names WHERE object_id = ?",
            row -> row.getString(1),
            object.value());
  }

  public Optional<Entry> entryAt(ObjectId table, TableHistory.Stretch end) {
    return database
        .reader()
        .first(
            "SELECT * FROM entries WHERE branch_id = ? AND object_id = ? AND from_commit = ?",
            Entry::read,
            end.branch().value(),
            table.value(),
            end.last());
  }

  public TableHistory historyOf(ObjectId table) {
    return TableHistory.read(database.reader(), table);
  }

  private static Purge read(ResultSet row) throws SQLException {
    return new Purge(
        row.getLong("id"),
        row.getString("requested_by"),
        Stream.of(row.getString("table_ids").split(" ", -1))
            .map(id -> new ObjectId(Long.parseLong(id)))
            .toList(),
        row.getString("table_names"),
        Optional.ofNullable(row.getString("sealed_condition")),
        row.getString("time_zone"),
        row.getLong("row_count"),
        Sql.instant(row.getLong("started_at")),
        Sql.optionalLong(row, "finished_at").stream().mapToObj(Sql::instant).findAny());
  }
}
