package dev.tarn.duck.plan;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Relations have other names in each run of a query, so a cache knows them by their places. */
final class Places {
  private static final Pattern OWN_NAME = Pattern.compile("__tarn\\w*");

  private final Map<String, String> byName = new HashMap<>();
  private final Map<String, String> names = new HashMap<>();

  Places(List<Planner.Relation> relations) {
    for (Planner.Relation relation : relations) {
      String place = "__tarn_at" + byName.size();
      byName.put(relation.name(), place);
      names.put(place, relation.name());
    }
  }

  /** The text with each relation's place for its name. */
  String of(String text) {
    return OWN_NAME
        .matcher(text)
        .replaceAll(name -> byName.getOrDefault(name.group(), name.group()));
  }

  String nameAt(String place) {
    return requireNonNull(names.get(place));
  }
}
