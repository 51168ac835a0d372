package dev.tarn.engine.purge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.lineage.LineageStore;
import dev.tarn.catalog.pipeline.Pipeline;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what lies downstream of some tables. */
final class Copies {
  private Copies() {}

  /** The names of the streams on these tables. */
  static Stream<String> streamsOn(Catalog catalog, Set<ObjectId> tables) {
    Rules rules = catalog.access().current();
    return tables.stream()
        .flatMap(table -> catalog.purges().followersOf(table).stream())
        .flatMap(id -> rules.find(Pipeline.BOOK, id).stream())
        .filter(follower -> follower.kind() == Pipeline.Kind.STREAM)
        .map(Pipeline::shownName);
  }

  /** These tables, and each table or view that has ever been made of them, directly or not. */
  static Set<ObjectId> withAllMadeOf(Catalog catalog, Set<ObjectId> tables) {
    Map<ObjectId, Set<ObjectId>> targets =
        catalog.lineage().all().stream()
            .collect(
                groupingBy(
                    recorded -> recorded.edge().source(),
                    mapping(LineageStore.Recorded::target, toSet())));
    Set<ObjectId> reached = new LinkedHashSet<>(tables);
    for (Deque<ObjectId> waiting = new ArrayDeque<>(tables); !waiting.isEmpty(); ) {
      for (ObjectId target : targets.getOrDefault(waiting.pop(), Set.of())) {
        if (reached.add(target)) {
          waiting.add(target);
        }
      }
    }
    return reached;
  }
}
