package dev.tarn.engine.purge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.lineage.LineageStore;
import dev.tarn.catalog.pipeline.Keepers;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.engine.audit.Effects;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.sources.RemoteNames;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What may hold a purged row, and is not the purge's to change. */
final class Beyond {
  private final Context context;
  private final Namespace namespace;
  private final Set<ObjectId> purged;

  /** All that lineage leads to, with what each came from. */
  private final Map<ObjectId, ObjectId> reached = new LinkedHashMap<>();

  Beyond(Context context, Set<ObjectId> purged) {
    this.context = context;
    this.namespace = context.transaction().namespace();
    this.purged = purged;
    Map<ObjectId, Set<ObjectId>> targets =
        context.lake().catalog().lineage().all().stream()
            .collect(
                groupingBy(
                    recorded -> recorded.edge().source(),
                    mapping(LineageStore.Recorded::target, toCollection(LinkedHashSet::new))));
    for (Deque<ObjectId> waiting = new ArrayDeque<>(purged); !waiting.isEmpty(); ) {
      ObjectId source = waiting.pop();
      for (ObjectId target : targets.getOrDefault(source, Set.of())) {
        if (!purged.contains(target) && reached.putIfAbsent(target, source) == null) {
          waiting.add(target);
        }
      }
    }
  }

  /** Every name of the purged tables, and of the views and tables that are made of them. */
  Set<String> names() {
    return Stream.concat(purged.stream(), reached.keySet().stream())
        .flatMap(id -> context.lake().catalog().purges().namesOf(id).stream())
        .collect(toSet());
  }

  void tell(Report report) {
    reached.forEach(
        (target, source) -> {
          if (namespace.entry(target).filter(entry -> entry.kind() == Entry.Kind.VIEW).isEmpty()) {
            report.notReached(
                nameOf(target),
                "A query has copied rows into it from " + nameOf(source) + ". Purge it too.");
          }
        });
    Set<Pipeline> mirrors =
        purged.stream()
            .flatMap(id -> Keepers.of(context.rules(), id).stream())
            .filter(keeper -> keeper.kind() == Pipeline.Kind.MIRROR)
            .collect(toSet());
    for (Pipeline mirror : mirrors) {
      report.notReached(
          "the source of " + mirror.title(),
          "Rows that it still has come back when they change there, or at a RESYNC.");
      Keepers.in(context.rules()).entrySet().stream()
          .filter(kept -> kept.getValue().equals(mirror.id()))
          .map(Map.Entry::getKey)
          .filter(
              other ->
                  !purged.contains(other)
                      && purged.stream().anyMatch(id -> lastName(id).equals(lastName(other))))
          .forEach(
              other -> report.notReached(nameOf(other), "The same mirror fills it. Purge it too."));
    }
    report.notReached(
        "copies outside the lake",
        "Copies of backups, exported and loaded files, old versions of objects in a versioned bucket, and whatever clients and other engines have read.");
  }

  private Optional<String> lastName(ObjectId id) {
    return namespace.entry(id).map(Entry::name);
  }

  private String nameOf(ObjectId id) {
    return namespace
        .entry(id)
        .map(
            entry ->
                entry.isRemote()
                    ? new RemoteNames(context).sqlNameOf(entry)
                    : Effects.nameOf(entry, namespace) + (entry.dropped() ? " (dropped)" : ""))
        .orElseGet(
            () ->
                String.join(" or ", context.lake().catalog().purges().namesOf(id))
                    + " (on another branch)");
  }
}
