package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.engine.Lake;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.purge.Derived;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The dynamic tables that a purge must compute afresh. */
record Downstream(Lake lake) implements Derived {
  @Override
  public List<ObjectId> from(Context context, Set<ObjectId> sources) {
    Catalog catalog = context.lake().catalog();
    context.transaction();
    Inputs inputs =
        Inputs.at(
            context.lake().warehouse(),
            catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit()));
    Set<Pipeline> ordered = new LinkedHashSet<>();
    context.rules().all(Pipeline.BOOK).values().stream()
        .filter(pipeline -> pipeline.kind() == Pipeline.Kind.DYNAMIC_TABLE)
        .sorted(Comparator.comparingLong(pipeline -> pipeline.id().value()))
        .forEach(
            pipeline -> {
              ordered.addAll(
                  inputs.upstream(
                      context.rules(),
                      Definition.of(pipeline),
                      Optional.of(Definition.tableOf(pipeline))));
              ordered.add(pipeline);
            });
    Set<ObjectId> changed = new HashSet<>(sources);
    List<ObjectId> found = new ArrayList<>();
    for (Pipeline pipeline : ordered) {
      ObjectId table = Definition.tableOf(pipeline);
      if (changed.contains(table)
          || inputs.of(Definition.of(pipeline)).stream()
              .map(Entry::id)
              .anyMatch(changed::contains)) {
        changed.add(table);
        found.add(table);
      }
    }
    return found;
  }

  @Override
  public void recompute(Context context, ObjectId table) {
    Catalog catalog = context.lake().catalog();
    Optional<Pipeline> keeper = Definition.keeperOf(catalog.access().current(), table);
    try (Chain chain = new Chain(lake, catalog.readers().begin(), context.cancellation())) {
      keeper.ifPresent(
          pipeline ->
              chain.refresh(pipeline, List.of(pipeline.fence()), Optional.of(Fingerprint.PURGED)));
    }
  }
}
