package dev.tarn.pipeline.dynamic;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * The one commit from which a chain refreshes.
 *
 * @param time at or before which it was the head
 * @param apart for each dynamic table that has been brought to it, the lake with those rows
 */
record Vantage(CatalogSnapshot snapshot, Instant time, Map<ObjectId, CatalogSnapshot> apart) {

  CommitId commit() {
    return snapshot.commit();
  }

  CatalogSnapshot of(ObjectId object) {
    return apart.getOrDefault(object, snapshot);
  }

  Vantage with(ObjectId table, CatalogSnapshot version) {
    Map<ObjectId, CatalogSnapshot> more = new HashMap<>(apart);
    more.put(table, version);
    return new Vantage(snapshot, time, more);
  }

  Map<Long, Long> commitsApart() {
    return apart.entrySet().stream()
        .collect(toMap(each -> each.getKey().value(), each -> each.getValue().commit().value()));
  }
}
