package dev.tarn.engine.query;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.engine.context.Context;
import dev.tarn.table.View;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes the views that a query names through the gate, each with its own reader. */
final class Views {
  private final Context context;
  private final Relations relations;
  private final Gate gate;
  private final Map<List<Object>, Relations.Relation> shared = new HashMap<>();

  Views(Context context, Relations relations, Gate gate) {
    this.context = context;
    this.relations = relations;
    this.gate = gate;
  }

  void forget() {
    shared.clear();
  }

  private View definition(Entry view, Scope scope) {
    return ForeignViews.bound(context, scope, view, scope.view(context, view), gate::parse);
  }

  /** The same text is not enough, since a foreign view's names can mean other tables elsewhere. */
  private boolean isAsOnMain(Entry entry, View view) {
    Catalog catalog = context.lake().catalog();
    CatalogSnapshot main = catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit());
    try {
      return main.live(entry.id())
          .map(head -> definition(head, Scope.TOP.at(main)))
          .filter(
              head -> head.sql().equals(view.sql()) && head.relations().equals(view.relations()))
          .isPresent();
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.UNDEFINED_TABLE
          || failure.code() == ErrorCode.NOT_SUPPORTED) {
        return false;
      }
      throw failure;
    }
  }

  // Each view is expanded once, or views that each read the last one twice would take for ever.
  Relations.Relation expand(Entry entry, Scope scope) {
    List<Object> key =
        List.of(entry.id(), scope.past().map(CatalogSnapshot::commit), scope.rules());
    Relations.Relation known = shared.get(key);
    if (known != null) {
      return known;
    }
    View view = definition(entry, scope);
    gate.ingredients().through(entry, view);
    Scope inner =
        scope.within(
            entry, view, scope.reader().within(context, entry, () -> isAsOnMain(entry, view)));
    Query query;
    try {
      query = gate.govern(Fragment.of(view.sql()).tokens(), inner);
    } catch (TarnException failure) {
      throw failure.detail().isPresent()
          ? failure
          : failure.withDetail("This is in view \"%s\".", entry.name());
    }
    if (query.columns().size() != view.columns().size()) {
      throw new TarnException(
          ErrorCode.UNDEFINED_COLUMN, "a column of view \"%s\" no longer exists", entry.name());
    }
    Relations.Relation relation =
        relations.view(query, view.columns().stream().map(Column::name).toList());
    shared.put(key, relation);
    return relation;
  }
}
