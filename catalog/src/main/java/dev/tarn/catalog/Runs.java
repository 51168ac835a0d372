package dev.tarn.catalog;

import dev.tarn.catalog.store.Step;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The record of upkeep's latest runs. */
public final class Runs {
  public static final int KEPT = 10_000;

  private final Database database;

  /** A run, with its place in the order in which runs ended, and its branch. */
  public record Recorded(long id, Optional<BranchId> branchId, Optional<String> branch, Run run) {}

  Runs(Database database) {
    this.database = database;
  }

  public void add(Run run) {
    database.write(sql -> add(sql, run));
  }

  static long add(Sql sql, Run run) {
    return add(sql, run, run.subject().map(Run.Subject::branch));
  }

  /** Records a run in the transaction that does its work. */
  public static long add(Sql sql, Run run, Optional<BranchId> branch) {
    long id = sql.number("UPDATE upkeep_counter SET last_run = last_run + 1 RETURNING last_run");
    Optional<Run.Subject> subject = run.subject();
    Run.Cost cost = run.cost();
    sql.append(
        "upkeep_runs",
        id,
        run.kind().name(),
        branch.map(BranchId::value).orElse(null),
        subject.map(each -> each.table().value()).orElse(null),
        subject.map(each -> each.schema().value()).orElse(null),
        subject.map(Run.Subject::schemaName).orElse(null),
        subject.map(Run.Subject::tableName).orElse(null),
        run.node(),
        run.requestedBy().orElse(null),
        Sql.micros(run.startedAt()),
        TimeUnit.MICROSECONDS.convert(run.duration()),
        cost.commit().map(CommitId::value).orElse(null),
        cost.read().files(),
        cost.read().bytes(),
        cost.written().files(),
        cost.written().bytes(),
        cost.deleted().files(),
        cost.deleted().bytes(),
        run.error().map(Step::storableError).orElse(null),
        run.retryAt().map(Sql::micros).orElse(null));
    sql.defer("DELETE FROM upkeep_runs WHERE id <= ?", id - KEPT);
    return id;
  }

  /** Oldest first. */
  public List<Recorded> all() {
    return database
        .reader()
        .list(
            "SELECT r.*, (SELECT b.name FROM branches b WHERE b.id = r.branch_id) AS branch FROM upkeep_runs r ORDER BY id",
            row ->
                new Recorded(
                    row.getLong("id"),
                    Sql.optionalLong(row, "branch_id").stream().mapToObj(BranchId::new).findFirst(),
                    Optional.ofNullable(row.getString("branch")),
                    read(row)));
  }

  private static Run read(ResultSet row) throws SQLException {
    String table = row.getString("table_name");
    return new Run(
        Run.Kind.valueOf(row.getString("kind")),
        table == null
            ? Optional.empty()
            : Optional.of(
                new Run.Subject(
                    new BranchId(row.getLong("branch_id")),
                    new ObjectId(row.getLong("object_id")),
                    new ObjectId(row.getLong("schema_id")),
                    row.getString("schema_name"),
                    table)),
        row.getString("node"),
        Optional.ofNullable(row.getString("requested_by")),
        Sql.instant(row.getLong("started_at")),
        Duration.of(row.getLong("duration"), ChronoUnit.MICROS),
        new Run.Cost(
            Sql.optionalLong(row, "commit_id").stream().mapToObj(CommitId::new).findFirst(),
            volume(row, "read"),
            volume(row, "written"),
            volume(row, "deleted")),
        Optional.ofNullable(row.getString("error")),
        Sql.optionalLong(row, "retry_at").stream().mapToObj(Sql::instant).findFirst());
  }

  private static Run.Volume volume(ResultSet row, String verb) throws SQLException {
    return new Run.Volume(row.getLong("files_" + verb), row.getLong("bytes_" + verb));
  }
}
