package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.toCollection;

import dev.tarn.rest.simulation.ModelLake.Version;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The model's three-way merge of all tables. */
record LakeMerge(SortedMap<String, TableMerge> tables) {
  static LakeMerge of(
      Map<String, ModelTable> base,
      Map<String, ModelTable> source,
      Map<String, ModelTable> target,
      Keep keep) {
    return of(base, source, target, keep, Purpose.BRING);
  }

  static LakeMerge of(
      Map<String, ModelTable> base,
      Map<String, ModelTable> source,
      Map<String, ModelTable> target,
      Keep keep,
      Purpose purpose) {
    SortedMap<String, TableMerge> tables = new TreeMap<>();
    Stream.concat(source.keySet().stream(), target.keySet().stream())
        .distinct()
        .forEach(
            name ->
                tables.put(
                    name,
                    TableMerge.of(
                        Optional.ofNullable(base.get(name)),
                        Optional.ofNullable(source.get(name)),
                        Optional.ofNullable(target.get(name)),
                        keep,
                        purpose)));
    return new LakeMerge(tables);
  }

  /** The kinds of its conflicts. */
  Set<String> kinds() {
    return tables.values().stream()
        .flatMap(table -> table.conflicts().keySet().stream())
        .collect(toCollection(TreeSet::new));
  }

  boolean settled() {
    return tables.values().stream().anyMatch(TableMerge::settled);
  }

  /** The merged tables, and the target's where they conflict. */
  SortedMap<String, ModelTable> over(Map<String, ModelTable> target) {
    return over(target, TableMerge::hasResult);
  }

  SortedMap<String, ModelTable> over(Map<String, ModelTable> target, Predicate<TableMerge> taken) {
    SortedMap<String, ModelTable> result = new TreeMap<>(target);
    tables.forEach(
        (name, table) -> {
          if (taken.test(table)) {
            result.compute(name, (unused, before) -> table.result().orElse(null));
          }
        });
    return result;
  }

  boolean changes(Version target) {
    return tables.entrySet().stream()
        .anyMatch(
            table -> !TableMerge.same(table.getValue().result(), target.table(table.getKey())));
  }
}
