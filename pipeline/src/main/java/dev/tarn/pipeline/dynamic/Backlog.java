package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.History;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.dynamic.delta.Unread;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What a dynamic table's sources have done since its position.
 *
 * @param full why no incremental refresh can catch up
 */
record Backlog(Optional<String> full, Map<ObjectId, Unread> tables) {

  static final Backlog NONE = new Backlog(Optional.empty(), Map.of());

  static Backlog full(String reason) {
    return new Backlog(Optional.of(reason), Map.of());
  }

  /** {@code start} is a commit before which none of the tables has changed since the position. */
  static Backlog of(
      History history,
      Reading reading,
      Position position,
      Set<ObjectId> sources,
      CommitId start,
      Vantage vantage) {
    Map<ObjectId, Unread> tables = new HashMap<>();
    for (ObjectId table : sources) {
      CatalogSnapshot upTo = vantage.of(table);
      long from = Math.max(position.versionOf(table), start.value());
      if (from >= upTo.commit().value()) {
        continue;
      }
      CatalogSnapshot after;
      try {
        after = history.since(reading, history.at(reading, new CommitId(from)), upTo, table);
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.VERSION_EXPIRED) {
          throw failure;
        }
        return full("the changes of a source have expired");
      }
      Set<Effect> effects = EnumSet.noneOf(Effect.class);
      AtomicLong rows = new AtomicLong();
      upTo.revisions(table)
          .forEachAfter(
              after.commit(),
              revision -> {
                if (revision.effect() != Effect.MOVED) {
                  effects.add(revision.entry().live() ? revision.effect() : Effect.REPLACED);
                  rows.addAndGet(revision.rowsAdded() + revision.rowsRemoved());
                }
              });
      if (effects.contains(Effect.REPLACED)) {
        return full("a source has been replaced or restored");
      } else if (!effects.isEmpty() && position.readByRules().contains(table.value())) {
        return full("a table that a policy or a mask reads has changed");
      } else if (!effects.isEmpty()) {
        tables.put(table, new Unread(after, rows.get()));
      }
    }
    return new Backlog(Optional.empty(), tables);
  }

  boolean isEmpty() {
    return full.isEmpty() && tables.isEmpty();
  }
}
