package dev.tarn.table.external;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Visits;
import java.time.Duration;
import java.time.Instant;

/** Tells upkeep that an engine is at work on a table, without a write for each of its requests. */
public final class EngineVisits {
  private static final Duration INTERVAL = Visits.QUIET.dividedBy(6);

  private final Catalog catalog;
  private final Cache<Place, Instant> noted =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

  private record Place(BranchId branch, ObjectId table) {}

  public EngineVisits(Catalog catalog) {
    this.catalog = catalog;
  }

  public void loads(BranchId branch, Entry table) {
    if (isDue(branch, table)) {
      catalog.visits().note(branch, table.id());
    }
  }

  /** Some engines build their next commit on this one's reply. */
  public void commits(Submission submission, BranchId branch, Entry table) {
    if (isDue(branch, table)) {
      submission.attach(catalog.visits().ofCommit(branch, table.id()));
    }
  }

  private boolean isDue(BranchId branch, Entry table) {
    Place place = new Place(branch, table.id());
    Instant now = catalog.clock().instant();
    Instant last = noted.getIfPresent(place);
    boolean due = last == null || Duration.between(last, now).abs().compareTo(INTERVAL) >= 0;
    if (due) {
      noted.put(place, now);
    }
    return due;
  }
}
