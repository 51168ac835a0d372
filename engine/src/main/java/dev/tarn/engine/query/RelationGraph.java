package dev.tarn.engine.query;

import static java.util.stream.Collectors.toSet;

import dev.tarn.common.Column;
import dev.tarn.duck.plan.Planner;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;

/** The names of one pipeline's relations, their shapes, and which of them reads which. */
final class RelationGraph {
  // Random, since DuckDB also takes a string for a table's name, and a string can hold anything.
  private final String prefix =
      "__tarn_" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits()) + "_";
  private final List<Planner.Relation> shapes = new ArrayList<>();

  /** The new relation's name. It is a view if it has SQL. */
  String add(List<Column> stored, Optional<String> sql) {
    String name = nextName();
    shapes.add(new Planner.Relation(name, stored, sql));
    return name;
  }

  String nextName() {
    return prefix + shapes.size();
  }

  /** Each comes after those that it reads. */
  List<Planner.Relation> shapes() {
    return shapes;
  }

  /** The relations that some SQL reads, through views too. */
  Set<String> readBy(String sql) {
    return shapesBehind(sql, name -> false).stream().map(Planner.Relation::name).collect(toSet());
  }

  /** The shapes of what some SQL reads, in which each view that is {@code opaque} is a table. */
  List<Planner.Relation> shapesBehind(String sql, Predicate<String> opaque) {
    SortedMap<Integer, Planner.Relation> found = new TreeMap<>();
    for (Deque<Integer> waiting = new ArrayDeque<>(mentions(sql)); !waiting.isEmpty(); ) {
      int place = waiting.pop();
      Planner.Relation shape = shapes.get(place);
      if (opaque.test(shape.name())) {
        found.put(place, new Planner.Relation(shape.name(), shape.columns(), Optional.empty()));
      } else if (found.put(place, shape) == null) {
        shape.sql().map(this::mentions).ifPresent(waiting::addAll);
      }
    }
    return List.copyOf(found.values());
  }

  /** The places of the relations that some SQL names itself, once for each time that it does. */
  List<Integer> mentions(String sql) {
    List<Integer> places = new ArrayList<>();
    for (int at = sql.indexOf(prefix); at >= 0; at = sql.indexOf(prefix, at + 1)) {
      int start = at + prefix.length();
      int end = start;
      while (end < sql.length() && Character.isDigit(sql.charAt(end))) {
        end++;
      }
      // A column's qualifier is no mention.
      if (!sql.startsWith("\".", end)) {
        places.add(Integer.parseInt(sql, start, end, 10));
      }
    }
    return places;
  }
}
