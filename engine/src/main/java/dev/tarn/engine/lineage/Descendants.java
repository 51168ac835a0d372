package dev.tarn.engine.lineage;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.lineage.Derivation;
import dev.tarn.catalog.lineage.Edge;
import dev.tarn.catalog.lineage.LineageStore;
import dev.tarn.engine.context.Context;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The columns that one column's values have reached, in any number of steps. */
public final class Descendants {
  private final Context context;
  private final Set<Field> fields = new HashSet<>();
  private final Set<Written> reached = new LinkedHashSet<>();

  /** A whole column, by its field id. */
  public record Field(ObjectId table, int id) {}

  /** A column of a table that the session can reach, on its own branch or another. */
  public record Found(Table table, String schema, List<String> path) {}

  private record Written(Field field, String generation) {}

  private record Version(Namespace objects, Function<Entry, Table> tables) {
    Optional<Found> find(Written column) {
      return objects
          .live(column.field().table())
          .filter(entry -> entry.kind() == Entry.Kind.TABLE)
          .map(tables)
          .filter(table -> Generations.of(table).equals(column.generation()))
          .flatMap(
              table ->
                  table
                      .pathOf(column.field().id())
                      .map(path -> new Found(table, schemaOf(table), path)));
    }

    private String schemaOf(Table table) {
      return objects.entry(table.entry().parent()).orElseThrow().name();
    }
  }

  /** The way may lead through any table, also one that is gone or that the user may not know. */
  public Descendants(Context context, Field origin) {
    this.context = context;
    Map<Field, List<Written>> next = steps();
    fields.add(origin);
    for (Deque<Field> waiting = new ArrayDeque<>(fields); !waiting.isEmpty(); ) {
      for (Written column : next.getOrDefault(waiting.pop(), List.of())) {
        if (!column.field().equals(origin)) {
          reached.add(column);
        }
        if (fields.add(column.field())) {
          waiting.add(column.field());
        }
      }
    }
  }

  /** All of them, and the origin. */
  public Set<Field> fields() {
    return Set.copyOf(fields);
  }

  /** Those that are still there, on a branch or a tag that the user may use. */
  public List<Found> found() {
    if (reached.isEmpty()) {
      return List.of();
    }
    List<Version> versions = versions();
    Map<Field, Found> found = new LinkedHashMap<>();
    for (Written column : reached) {
      context.cancellation().check();
      versions.stream()
          .flatMap(version -> version.find(column).stream())
          .findFirst()
          .ifPresent(place -> found.putIfAbsent(column.field(), place));
    }
    return List.copyOf(found.values());
  }

  private List<Version> versions() {
    Transaction work = context.transaction();
    Catalog catalog = context.lake().catalog();
    context.session().reading().lookElsewhere();
    return Stream.concat(
            Stream.of(new Version(work.namespace(), work::table)),
            catalog.refs().all().stream()
                .filter(ref -> !ref.name().equals(work.ref().name()))
                .filter(ref -> context.rights().holds(Privilege.USAGE, ref))
                .map(
                    ref ->
                        new Version(catalog.at(ref.commit()), context.lake().warehouse()::table)))
        .toList();
  }

  private Map<Field, List<Written>> steps() {
    Map<Field, List<Written>> steps = new HashMap<>();
    for (LineageStore.Recorded stored : context.lake().catalog().lineage().all()) {
      add(steps, stored.target(), stored.generation(), stored.edge());
    }
    for (Derivation pending : context.session().lineage().pending()) {
      pending.edges().forEach(edge -> add(steps, pending.target(), pending.generation(), edge));
    }
    return steps;
  }

  private static void add(
      Map<Field, List<Written>> steps, ObjectId target, String generation, Edge edge) {
    if (!edge.isOfTable()) {
      steps
          .computeIfAbsent(
              new Field(edge.source(), edge.sourceField()), unused -> new ArrayList<>())
          .add(new Written(new Field(target, edge.field()), generation));
    }
  }
}
