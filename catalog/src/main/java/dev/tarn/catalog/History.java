package dev.tarn.catalog;

import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.retention.Expiry;
import dev.tarn.catalog.retention.Moment;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The way to past commits. It leases each one first, and then refuses what has expired. */
public final class History {

  private final Snapshots snapshots;
  private final Expiry expiry;

  History(Sql sql, Snapshots snapshots) {

    this.snapshots = snapshots;
    this.expiry = new Expiry(sql);
  }

  /** The lake as of a commit. Looking up a table whose own retention has passed throws. */
  public CatalogSnapshot at(Reading reading, CommitId commit) {
    CommitId admitted = expiry.admit(reading, commit);
    return snapshots
        .at(admitted)
        .guardedBy(object -> snapshots.at(expiry.forObject(admitted, object)));
  }

  /**
   * A commit that two snapshots have in common. Where either forked from it, it is kept for as long
   * as they are, whatever has become of the branch that made that fork.
   */
  public CatalogSnapshot base(Reading reading, Point base, List<CatalogSnapshot> sides) {
    reading.lookElsewhere();
    return sides.stream().anyMatch(side -> side.isForkedAt(base.branch(), base.commit()))
        ? snapshots.at(base.id(), base.branch())
        : whole(at(reading, base.id()));
  }

  /** The lake as of this very commit, unless any of it has expired. */
  public Optional<CatalogSnapshot> ifWhole(Reading reading, CommitId commit) {
    try {
      return Optional.of(whole(at(reading, commit))).filter(found -> found.commit().equals(commit));
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.VERSION_EXPIRED) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  /** The failure for a commit of which something has expired. */
  public TarnException expired(CommitId commit) {
    return expiry.expired(commit, ObjectId.ROOT);
  }

  /** A snapshot with the same answers, of which no table has expired, as a new ref needs. */
  public CatalogSnapshot whole(CatalogSnapshot past) {
    return past.isGuarded() ? snapshots.at(expiry.forAll(past.commit())) : past;
  }

  /** The lake as it was at a time, going back from a snapshot. */
  public CatalogSnapshot asOf(Reading reading, CatalogSnapshot from, Instant time) {
    CatalogSnapshot found = from.asOf(time);
    if (found.commit().equals(from.commit())) {
      return from;
    }
    CatalogSnapshot past = at(reading, found.commit());
    // Only now that it is leased can it be told that no later commit before that time is missing.
    if (from.isBrokenAfter(found.commit(), time)) {
      throw expiry.expired("the version of " + time, ObjectId.ROOT);
    }
    return past;
  }

  /**
   * Where to start reading an object's changes after one commit and up to a descendant, all of
   * which must be retained. It may be a later commit that only upkeep separates from {@code after}.
   */
  public CatalogSnapshot since(
      Reading reading, CatalogSnapshot after, CatalogSnapshot upTo, ObjectId object) {
    // A tag keeps its commit, but not those that follow.
    expiry.lease(reading, after.commit());
    Moment horizon = expiry.unbrokenAfter(after.commit(), object);
    if (horizon.commit() <= after.commit().value()) {
      return after;
    }
    CatalogSnapshot start = upTo.asOf(Sql.instant(horizon.time()));
    if (start.lastChange().value() > after.commit().value()) {
      throw expiry.expired("the history after commit " + after.commit().value(), object);
    }
    return start.commit().value() > after.commit().value() ? start : after;
  }

  /**
   * Leases the version that an object had when it was dropped, and tells whether that is retained.
   */
  public boolean admitsDropped(Reading reading, CatalogSnapshot snapshot, ObjectId object) {
    return snapshot
        .changedAt(object)
        .filter(drop -> expiry.admitDropped(reading, object, drop))
        .isPresent();
  }
}
