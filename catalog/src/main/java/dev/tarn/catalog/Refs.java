package dev.tarn.catalog;

import dev.tarn.catalog.access.Ownership;
import dev.tarn.catalog.retention.Pin;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The lake's branches and tags. Making or dropping one writes a row or two and is no commit. */
public final class Refs {
  private final Database database;
  private final Snapshots snapshots;
  private final Clock clock;

  Refs(Database database, Snapshots snapshots, Clock clock) {
    this.snapshots = snapshots;
    this.database = database;
    this.clock = clock;
  }

  /** A branch or tag, and the version that the access rules had at the same moment. */
  public record Head(Ref ref, long rulesVersion) {}

  public Optional<Ref> find(String name) {
    return findBy("name", name).map(Head::ref);
  }

  public Optional<Ref> find(BranchId branch) {
    return findBy("branch_id", branch.value()).map(Head::ref);
  }

  /** The same branch or tag as it is now, unless it has been dropped. */
  public Optional<Head> headOf(Ref ref) {
    return ref.branch()
        .map(branch -> findBy("branch_id", branch.value()))
        .orElseGet(() -> findBy("name", ref.name()).filter(head -> head.ref().equals(ref)));
  }

  // Whoever finds a ref goes on to read at its commit, under the rules, so one query serves all.
  private Optional<Head> findBy(String column, Object value) {
    record Found(Head head, BranchId committer) {}
    Optional<Found> found =
        database
            .reader()
            .first(
                "SELECT r.*, (SELECT c.branch_id FROM commits c WHERE c.id = r.commit_id) AS committer,"
                    + " (SELECT version FROM rules) AS rules_version FROM refs r WHERE "
                    + column
                    + " = ?",
                row ->
                    new Found(
                        new Head(read(row), row.getLong("rules_version")),
                        new BranchId(row.getLong("committer"))),
                value);
    found.ifPresent(each -> snapshots.prepare(each.head().ref().commit(), each.committer()));
    return found.map(Found::head);
  }

  public List<Ref> all() {
    return database.reader().list("SELECT * FROM refs ORDER BY name", Refs::read);
  }

  /** Returns false if a branch or tag already has the name. */
  public boolean createBranch(String name, CatalogSnapshot from, String author) {
    return database.write(
        sql -> {
          long id =
              sql.number("UPDATE counter SET last_branch = last_branch + 1 RETURNING last_branch");
          return insert(sql, name, id, from, author)
              && sql.update(
                      "INSERT INTO branches VALUES (?, ?, ?)", id, name, from.commit().value())
                  == 1;
        });
  }

  /** Returns false if a branch or tag already has the name. */
  public boolean createTag(String name, CatalogSnapshot at, String author) {
    return database.write(sql -> insert(sql, name, null, at, author));
  }

  /** Takes the name away. What only it showed expires after the retention period. */
  public void drop(Ref ref) {
    if (ref.name().equals(Ref.MAIN)) {
      throw new TarnException(ErrorCode.WRONG_STATE, "branch \"main\" cannot be dropped");
    }
    database.write(
        sql -> {
          int found =
              sql.update(
                  "DELETE FROM refs WHERE name = ? AND created_at = ?",
                  ref.name(),
                  Sql.micros(ref.createdAt()));
          if (found > 0) {
            Pin.release(sql, ref.isTag() ? Pin.TAG : Pin.BRANCH, ref.name(), clock.instant());
          }
          return found;
        });
  }

  private boolean insert(
      Sql sql, String name, @Nullable Long branch, CatalogSnapshot at, String author) {
    Instant now = clock.instant();
    boolean inserted =
        sql.update(
                "INSERT INTO refs VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                name,
                branch,
                at.commit().value(),
                author,
                Sql.micros(now))
            == 1;
    if (inserted) {
      new Pin(
              branch == null ? Pin.TAG : Pin.BRANCH,
              name,
              at.commit(),
              at.branch(),
              Optional.ofNullable(branch).map(BranchId::new))
          .add(sql);
      Ownership.recordRef(
          sql,
          new Ref(name, Optional.ofNullable(branch).map(BranchId::new), at.commit(), author, now),
          at.branch());
    }
    return inserted;
  }

  private static Ref read(ResultSet row) throws SQLException {
    return new Ref(
        row.getString("name"),
        Sql.optionalLong(row, "branch_id").stream().mapToObj(BranchId::new).findFirst(),
        new CommitId(row.getLong("commit_id")),
        row.getString("created_by"),
        Sql.instant(row.getLong("created_at")));
  }
}
