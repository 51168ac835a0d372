package dev.tarn.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Lineage.Segment;
import dev.tarn.catalog.retention.Expiry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Hands out the lake as of a commit. It keeps the latest few, since a commit never changes. */
final class Snapshots {
  private static final int KEPT_COMMITS = 64;
  private static final int KEPT_BRANCHES = 1024;

  private final Database database;
  private final Sql leased;
  private final Cache<Key, CatalogSnapshot> byCommit = cache(KEPT_COMMITS);
  private final Cache<Key, Lineage> byBranch = cache(KEPT_BRANCHES);

  /** A database that was put back from a copy gives out the same ids again. */
  private record Key(long epoch, long id) {}

  Snapshots(Database database, Sql leased) {
    this.leased = leased;
    this.database = database;
  }

  private static <T> Cache<Key, T> cache(int size) {
    return Caffeine.newBuilder().maximumSize(size).executor(Runnable::run).build();
  }

  CatalogSnapshot at(CommitId commit) {
    CatalogSnapshot known = byCommit.getIfPresent(key(commit.value()));
    return known != null ? known : at(commit, branchOf(database.reader(), commit.value()));
  }

  /** For a caller who has read which branch made the commit. */
  CatalogSnapshot at(CommitId commit, BranchId branch) {
    Lineage lineage = headOf(database.reader(), branch).orElseThrow();
    return byCommit.get(
        key(commit.value()),
        unused -> new CatalogSnapshot(this, leased, lineage.upTo(commit.value())));
  }

  /** Spares a later {@link #at(CommitId)} its query. */
  void prepare(CommitId commit, BranchId branch) {
    if (byCommit.getIfPresent(key(commit.value())) == null) {
      at(commit, branch);
    }
  }

  /** Lets a new head know what the last one had looked up. It never asks the database. */
  void follow(Advance advance, long epoch) {
    CommitId head = advance.to();
    CatalogSnapshot last = byCommit.getIfPresent(new Key(epoch, advance.from().value()));
    Lineage lineage = byBranch.getIfPresent(new Key(epoch, advance.branch().value()));
    if (last != null && lineage != null) {
      byCommit
          .get(
              new Key(epoch, head.value()),
              unused -> new CatalogSnapshot(this, leased, lineage.upTo(head.value())))
          .inherit(last, advance.changed());
    }
  }

  /** The lineage of a branch's head, unless there never was such a branch. */
  Optional<Lineage> headOf(Sql sql, BranchId branch) {
    Lineage known = byBranch.getIfPresent(key(branch.value()));
    if (known != null) {
      return Optional.of(known);
    }
    List<Segment> segments = new ArrayList<>();
    for (Segment segment = new Segment(branch, Lineage.HEAD); ; ) {
      segments.add(segment);
      Optional<OptionalLong> fork =
          sql.first(
              "SELECT fork_commit FROM branches WHERE id = ?",
              row -> Sql.optionalLong(row, "fork_commit"),
              segment.branch().value());
      if (fork.isEmpty()) {
        return Optional.empty();
      } else if (fork.get().isEmpty()) {
        Lineage lineage = new Lineage(segments);
        byBranch.put(key(branch.value()), lineage);
        return Optional.of(lineage);
      }
      long last = fork.get().getAsLong();
      segment = new Segment(branchOf(sql, last), last);
    }
  }

  private static BranchId branchOf(Sql sql, long commit) {
    return sql.first(
            "SELECT branch_id FROM commits WHERE id = ?",
            row -> new BranchId(row.getLong(1)),
            commit)
        .orElseThrow(() -> new Expiry(sql).missing(new CommitId(commit)));
  }

  private Key key(long id) {
    return new Key(database.epoch(), id);
  }
}
