package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Transaction;
import dev.tarn.table.View;
import dev.tarn.table.Warehouse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Finds what dynamic tables read, in one version of the lake. It binds no query. */
record Inputs(Namespace objects, Function<Entry, View> views) {

  static Inputs at(Warehouse warehouse, CatalogSnapshot snapshot) {
    return new Inputs(snapshot, warehouse::view);
  }

  static Inputs in(Transaction transaction) {
    return new Inputs(transaction.namespace(), transaction::view);
  }

  /** The tables and views that a query reads, through views too, in the order of their ids. */
  List<Entry> of(Definition definition) {
    SortedMap<Long, Entry> found = new TreeMap<>();
    for (Deque<ObjectId> waiting = new ArrayDeque<>(definition.view().reads());
        !waiting.isEmpty(); ) {
      objects
          .live(waiting.pop())
          .filter(entry -> found.put(entry.id().value(), entry) == null)
          .filter(entry -> entry.kind() == Entry.Kind.VIEW)
          // Spark reads such a view itself, and has loaded its tables by their names.
          .filter(
              view -> definition.sparkSchema().isEmpty() || views.apply(view).foreign().isEmpty())
          .ifPresent(view -> waiting.addAll(readsOf(view)));
    }
    return List.copyOf(found.values());
  }

  private Set<ObjectId> readsOf(Entry entry) {
    View view = views.apply(entry);
    if (view.foreign().isPresent()) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "a dynamic table cannot read a view that another engine wrote")
          .withHint("Its names are bound to no tables. Make the view with CREATE VIEW.");
    }
    return view.reads();
  }

  /**
   * The dynamic tables that a query reads, directly or not, each after those that it reads.
   *
   * @param table the one whose query it is, if that exists
   */
  List<Pipeline> upstream(Rules rules, Definition definition, Optional<ObjectId> table) {
    Set<Pipeline> found = new LinkedHashSet<>();
    collect(rules, definition, table.map(Set::of).orElse(Set.of()), found);
    return List.copyOf(found);
  }

  private void collect(
      Rules rules, Definition definition, Set<ObjectId> readers, Set<Pipeline> found) {
    for (Entry input : of(definition)) {
      if (readers.contains(input.id())) {
        throw new TarnException(
                ErrorCode.INVALID_OBJECT_DEFINITION, "a dynamic table would read itself")
            .withHint(
                "Change its query, or the view or dynamic table through which that leads back to it.");
      }
      Optional<Pipeline> keeper = Definition.keeperOf(rules, input.id());
      if (keeper.isPresent() && !found.contains(keeper.get())) {
        Set<ObjectId> more = new HashSet<>(readers);
        more.add(input.id());
        collect(rules, Definition.of(keeper.get()), more, found);
        found.add(keeper.get());
      }
    }
  }
}
