package dev.tarn.catalog.retention;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/**
 * Which past commits can be read. At or behind a horizon, those are a pin's commit and each
 * branch's head as of the horizon, which is what {@link Liveness} keeps. A commit that only upkeep
 * separates from one of those gives the same answers, and is read as that one.
 */
public record Expiry(Sql sql) {
  static final BranchId MAIN = new BranchId(1);

  private record Past(long id, long branch, long time) {
    Moment moment() {
      return new Moment(id, time);
    }
  }

  /** Leases a commit, and returns the commit as which it is read. Each table has its own say. */
  public CommitId admit(Reading reading, CommitId commit) {
    lease(reading, commit);
    return forObject(commit, ObjectId.ROOT);
  }

  /** Keeps what is left of a commit and of all after it. */
  public void lease(Reading reading, CommitId commit) {
    reading.reachBack(find(commit).moment());
  }

  /** The commit at which an object is read for one that was admitted. */
  public CommitId forObject(CommitId commit, ObjectId object) {
    return whole(commit, horizonsOf(object), Horizon::expired);
  }

  /** The commit at which every object can be read for one that was admitted. */
  public CommitId forAll(CommitId commit) {
    return whole(commit, horizonsPast(commit), Horizon::expired);
  }

  void requireUnreclaimed(CommitId commit) {
    if (!whole(commit, horizonsPast(commit), Horizon::reclaimed).equals(commit)) {
      throw expired(commit, ObjectId.ROOT);
    }
  }

  /** Whether clean-up has deleted nothing that the commit shows, and is not about to. */
  public boolean isUnreclaimed(CommitId commit) {
    try {
      requireUnreclaimed(commit);
      return true;
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.VERSION_EXPIRED) {
        throw failure;
      }
      return false;
    }
  }

  /** Leases the version that a commit dropped, and tells whether it can still be brought back. */
  public boolean admitDropped(Reading reading, ObjectId object, CommitId drop) {
    Optional<Past> past = row(drop);
    past.ifPresent(found -> reading.reachBack(new Moment(found.id() - 1, found.time() - 1)));
    return past.isPresent()
        && horizonsOf(object).stream()
            .allMatch(row -> row.horizon().expired().commit() < drop.value());
  }

  /**
   * The moment after which an admitted reader finds every change of an object, from a commit on.
   */
  public Moment unbrokenAfter(CommitId commit, ObjectId object) {
    Past past = find(commit);
    return horizonsOf(object).stream()
        .filter(row -> commit.value() < row.lastCommit() || !isOpen(past, row.horizon().expired()))
        .map(row -> row.horizon().expired())
        .reduce(Moment.START, Moment::max);
  }

  private List<Horizon.Row> horizonsOf(ObjectId object) {
    return sql.list(
        "SELECT * FROM horizons WHERE object_id IN (0, ?)", Horizon.Row::read, object.value());
  }

  private List<Horizon.Row> horizonsPast(CommitId commit) {
    return sql.list(
        "SELECT * FROM horizons WHERE commit_id >= ?", Horizon.Row::read, commit.value());
  }

  /** The first commit from this one on, with the same answers, that all the horizons spare. */
  private CommitId whole(
      CommitId commit, List<Horizon.Row> horizons, Function<Horizon, Moment> which) {
    List<Horizon.Row> passed =
        horizons.stream()
            .filter(row -> commit.value() <= which.apply(row.horizon()).commit())
            .toList();
    if (passed.isEmpty()) {
      return commit;
    }
    Past past = find(commit);
    // Many tables share a horizon, and this may run under the lake's lock.
    Map<Moment, Boolean> open = new HashMap<>();
    Map<Moment, OptionalLong> spared = new HashMap<>();
    for (Horizon.Row row : passed) {
      Moment moment = which.apply(row.horizon());
      boolean untouched =
          past.id() < row.firstCommit()
              || (past.id() >= row.lastCommit()
                  && open.computeIfAbsent(moment, at -> isOpen(past, at)));
      if (!untouched) {
        long later =
            spared
                .computeIfAbsent(moment, at -> standIn(past, at))
                .orElseThrow(() -> expired(commit, row.object()));
        if (later != past.id()) {
          return whole(new CommitId(later), horizons, which);
        }
      }
    }
    return commit;
  }

  private OptionalLong standIn(Past past, Moment horizon) {
    Past nextChange =
        sql.first(
                "SELECT id, committed_at FROM commits WHERE branch_id = ? AND committed_at > ? AND last_change IS NULL ORDER BY committed_at LIMIT 1",
                row -> new Past(row.getLong(1), past.branch(), row.getLong(2)),
                past.branch(),
                past.time())
            .orElse(new Past(Long.MAX_VALUE, past.branch(), Long.MAX_VALUE));
    List<Long> kept =
        new ArrayList<>(
            sql.list(
                "SELECT commit_id FROM pins WHERE commit_branch = ? AND commit_id >= ? AND commit_id < ? AND kind <> 'backup' AND (released_at IS NULL OR released_at > ?) ORDER BY commit_id LIMIT 1",
                row -> row.getLong(1),
                past.branch(),
                past.id(),
                nextChange.id(),
                horizon.time()));
    if (nextChange.id() > horizon.commit() && isOpen(past, horizon)) {
      kept.addAll(
          sql.list(
              "SELECT id FROM commits WHERE branch_id = ? AND committed_at >= ? AND committed_at < ? AND id <= ? ORDER BY committed_at DESC LIMIT 1",
              row -> row.getLong(1),
              past.branch(),
              past.time(),
              nextChange.time(),
              horizon.commit()));
    }
    return kept.stream().mapToLong(Long::longValue).min();
  }

  /** Whether the commit's branch had not been dropped by then. */
  private boolean isOpen(Past past, Moment moment) {
    return past.branch() == MAIN.value()
        || sql.number(
                "SELECT count(*) FROM pins WHERE branch_id = ? AND (released_at IS NULL OR released_at > ?)",
                past.branch(),
                moment.time())
            > 0;
  }

  private Optional<Past> row(CommitId commit) {
    return sql.first(
        "SELECT branch_id, committed_at FROM commits WHERE id = ?",
        row -> new Past(commit.value(), row.getLong(1), row.getLong(2)),
        commit.value());
  }

  private Past find(CommitId commit) {
    return row(commit).orElseThrow(() -> missing(commit));
  }

  /** Why a commit has no row. */
  public TarnException missing(CommitId commit) {
    return commit.value() >= 1 && commit.value() <= Moment.now(sql).commit()
        ? expired(commit, ObjectId.ROOT)
        : new TarnException(ErrorCode.UNKNOWN_VERSION, "commit %d does not exist", commit.value())
            .withHint("sys.commits lists the commits.");
  }

  public TarnException expired(CommitId commit, ObjectId object) {
    return expired("commit " + commit.value(), object);
  }

  /** It names no table, since the reader need not be allowed to know the one that has expired. */
  public TarnException expired(String version, ObjectId object) {
    long horizon =
        horizonsOf(object).stream()
            .mapToLong(row -> row.horizon().expired().commit())
            .max()
            .orElseThrow();
    boolean all = object.equals(ObjectId.ROOT);
    return new TarnException(
            ErrorCode.VERSION_EXPIRED,
            "%s has expired%s",
            version,
            all ? "" : " for a table that this needs")
        .withHint(
            "%s history is retained from commit %d on. A tag keeps a commit for good.",
            all ? "The lake's" : "That table's", horizon);
  }
}
