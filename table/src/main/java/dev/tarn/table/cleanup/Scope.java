package dev.tarn.table.cleanup;

import dev.tarn.catalog.ObjectId;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What one run of clean-up may expire and delete. What is live is always judged across the whole
 * lake.
 *
 * @param tables absent for the whole lake, which includes its views, names and commits
 * @param retain stands in for the retention of the lake and of each table
 * @param doomed files that go whatever their age, unless they are live
 */
public record Scope(
    Optional<Set<ObjectId>> tables, Optional<Duration> retain, List<String> doomed) {
  public Scope(Optional<Set<ObjectId>> tables, Optional<Duration> retain) {
    this(tables, retain, List.of());
  }

  public static final Scope LAKE = new Scope(Optional.empty(), Optional.empty());

  boolean isLake() {
    return tables.isEmpty();
  }

  boolean covers(ObjectId object) {
    return tables.map(some -> some.contains(object)).orElse(true);
  }
}
