package dev.tarn.catalog;

import dev.tarn.catalog.access.Ownership;
import dev.tarn.catalog.compute.Jobs;
import dev.tarn.catalog.retention.Pin;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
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

  /**
   * A branch or tag, with the version of the access rules and the last erasure at the same moment.
   */
  public record Head(Ref ref, long rulesVersion, long lastErasure) {}

  public Optional<Ref> find(String name) {
    return headOf(name).map(Head::ref);
  }

  public Optional<Head> headOf(String name) {
    return findBy("name", name);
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
                    + " (SELECT version FROM rules) AS rules_version, (SELECT last_erasure FROM counter) AS last_erasure FROM refs r WHERE "
                    + column
                    + " = ?",
                row ->
                    new Found(
                        new Head(
                            read(row), row.getLong("rules_version"), row.getLong("last_erasure")),
                        new BranchId(row.getLong("committer"))),
                value);
    found.ifPresent(each -> database.erasures().notice(each.head().lastErasure()));
    found.ifPresent(each -> snapshots.prepare(each.head().ref().commit(), each.committer()));
    return found.map(Found::head);
  }

  public List<Ref> all() {
    return database.reader().list("SELECT * FROM refs ORDER BY name", Refs::read);
  }

  /** Returns false if a branch or tag already has the name. */
  public boolean createBranch(String name, CatalogSnapshot from, String author) {
    return createBranch(name, from, author, BranchOptions.NONE, Optional.empty());
  }

  /** Throws, and makes nothing, if {@code origin} has moved. */
  public boolean createBranch(
      String name,
      CatalogSnapshot from,
      String author,
      BranchOptions options,
      Optional<Standstill> origin) {
    return database.write(
        sql -> {
          origin.ifPresent(still -> require(sql, still));
          long id =
              sql.number("UPDATE counter SET last_branch = last_branch + 1 RETURNING last_branch");
          return insert(sql, name, id, from, author, options)
              && sql.update(
                      "INSERT INTO branches VALUES (?, ?, ?)", id, name, from.commit().value())
                  == 1;
        });
  }

  /** Returns false if a branch or tag already has the name. */
  public boolean createTag(String name, CatalogSnapshot at, String author) {
    return createTag(name, at, author, Optional.empty());
  }

  /** Throws, and makes nothing, if {@code origin} has moved. */
  public boolean createTag(
      String name, CatalogSnapshot at, String author, Optional<Standstill> origin) {
    return database.write(
        sql -> {
          origin.ifPresent(still -> require(sql, still));
          return insert(sql, name, null, at, author, BranchOptions.NONE);
        });
  }

  /** Takes the name away. What only it showed expires after the retention period. */
  public void drop(Ref ref) {
    drop(ref, Optional.empty());
  }

  /** As {@link #drop(Ref)}, but throws if it is not at the commit. See {@link Expectation}. */
  public void drop(Ref ref, Optional<CommitId> expected) {
    if (ref.name().equals(Ref.MAIN)) {
      throw new TarnException(ErrorCode.WRONG_STATE, "branch \"main\" cannot be dropped");
    }
    database.write(
        sql -> {
          expected.ifPresent(commit -> require(sql, new Standstill(ref, commit)));
          Optional<Ref> now = current(sql, ref);
          now.ifPresent(found -> remove(sql, found));
          return now.isPresent();
        });
  }

  /** Throws unless the ref, as it was read, is at the commit. See {@link Expectation}. */
  public void requireAt(Ref ref, CommitId expected) {
    requireAt(ref.name(), ref.commit(), expected);
  }

  /** The same, for a ref that was read at {@code found}. */
  public void requireAt(String name, CommitId found, CommitId expected) {
    raise(new Expectation(name, expected).objection(database.reader(), found));
  }

  private static void require(Sql sql, Standstill standstill) {
    raise(standstill.objection(sql));
  }

  private static void raise(Optional<TarnException> objection) {
    if (objection.isPresent()) {
      throw objection.get();
    }
  }

  /** The branches whose time to live has passed. It reads no others. */
  public List<Ref> expired() {
    return database
        .reader()
        .list(
            "SELECT * FROM refs WHERE expires_at IS NOT NULL AND expires_at <= ? ORDER BY expires_at",
            Refs::read,
            Sql.micros(clock.instant()));
  }

  /**
   * Drops a branch, unless it has been renewed or dropped meanwhile. Returns whether it did.
   *
   * @param record more work for the transaction that drops it, which may throw to roll that back
   */
  public boolean dropExpired(Ref branch, Consumer<Sql> record) {
    return database.write(
        sql -> {
          boolean due =
              current(sql, branch)
                  .flatMap(now -> now.options().expiresAt())
                  .filter(end -> !end.isAfter(clock.instant()))
                  .isPresent();
          if (due) {
            remove(sql, branch);
            record.accept(sql);
          }
          return due;
        });
  }

  /** The same branch or tag, and not a later one of its name. */
  static Optional<Ref> current(Sql sql, Ref ref) {
    return sql.first(
            "SELECT * FROM refs WHERE name = ? AND created_at = ?",
            Refs::read,
            ref.name(),
            Sql.micros(ref.createdAt()))
        .filter(now -> now.branch().equals(ref.branch()));
  }

  private void remove(Sql sql, Ref ref) {
    sql.defer("DELETE FROM refs WHERE name = ?", ref.name());
    Pin.release(sql, ref.isTag() ? Pin.TAG : Pin.BRANCH, ref.name(), clock.instant());
    Ownership.forgetRef(sql, ref);
    if (ref.isOfJob()) {
      Jobs.forget(sql, ref.name());
    }
  }

  private boolean insert(
      Sql sql,
      String name,
      @Nullable Long branch,
      CatalogSnapshot at,
      String author,
      BranchOptions options) {
    Instant now = clock.instant();
    boolean inserted =
        sql.update(
                "INSERT INTO refs VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                name,
                branch,
                at.commit().value(),
                author,
                Sql.micros(now),
                options.isProtected() ? 1 : 0,
                options.expiresAt().map(Sql::micros).orElse(null))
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
          new Ref(
              name,
              Optional.ofNullable(branch).map(BranchId::new),
              at.commit(),
              author,
              now,
              options),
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
        Sql.instant(row.getLong("created_at")),
        BranchOptions.read(row));
  }
}
