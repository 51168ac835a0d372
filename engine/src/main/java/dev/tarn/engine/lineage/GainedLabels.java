package dev.tarn.engine.lineage;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.access.Rules;
import dev.tarn.engine.govern.Labels;
import dev.tarn.table.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The labels that the columns of one table are to gain. */
final class GainedLabels {
  private final Table target;
  private final Map<List<String>, Set<String>> wanted = new HashMap<>();

  GainedLabels(Table target) {
    this.target = target;
  }

  /** A column or a field, with the labels on it, within it and around it. */
  static Source source(Rules rules, Table table, List<String> path, boolean masked) {
    Set<String> labels = new HashSet<>();
    Set<String> enclosing = new HashSet<>();
    Labels.of(rules, table)
        .forEach(
            (labelled, names) -> {
              if (overlap(labelled, path)) {
                labels.addAll(names);
                enclosing.addAll(labelled.size() < path.size() ? names : Set.of());
              }
            });
    return new Source(
        table.entry().id(),
        table.definition().find(path.get(0)).orElseThrow().id(),
        Set.copyOf(labels),
        Set.copyOf(enclosing),
        masked);
  }

  /** Whether one of the fields is the other, or lies within it. */
  static boolean overlap(List<String> one, List<String> other) {
    int shared = Math.min(one.size(), other.size());
    return one.subList(0, shared).equals(other.subList(0, shared));
  }

  void add(List<String> path, Set<String> labels) {
    labels.forEach(label -> wanted.computeIfAbsent(path, unused -> new HashSet<>()).add(label));
  }

  /** The rules with the labels, unless they have them all, so that no cache of them is outdated. */
  Optional<Rules> gainedIn(Rules rules) {
    Optional<Rules> gained = Optional.empty();
    for (Map.Entry<List<String>, Set<String>> field : wanted.entrySet()) {
      Set<String> missing = new HashSet<>(field.getValue());
      missing.removeAll(covering(rules, field.getKey()));
      if (!missing.isEmpty()) {
        gained =
            Optional.of(Labels.following(gained.orElse(rules), target, field.getKey(), missing));
      }
    }
    return gained;
  }

  /** The labels on a field, or on one around it. */
  private Set<String> covering(Rules rules, List<String> path) {
    return Labels.of(rules, target).entrySet().stream()
        .filter(
            labelled -> labelled.getKey().size() <= path.size() && overlap(labelled.getKey(), path))
        .flatMap(labelled -> labelled.getValue().stream())
        .collect(toSet());
  }
}
