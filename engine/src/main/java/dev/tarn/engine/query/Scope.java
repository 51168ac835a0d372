package dev.tarn.engine.query;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a query's names are looked up: in the transaction or at a past commit.
 *
 * @param views the views within which the query stands, outermost first
 * @param bindings present within a view, whose names were resolved when it was made
 */
record Scope(
    Optional<CatalogSnapshot> past,
    List<ObjectId> views,
    Optional<Map<List<String>, View.Binding>> bindings,
    Reader reader) {
  static final Scope TOP =
      new Scope(Optional.empty(), List.of(), Optional.empty(), new Reader.User());

  private static final int MAX_VIEW_DEPTH = 64;

  Scope at(CatalogSnapshot snapshot) {
    return new Scope(Optional.of(snapshot), views, bindings, reader);
  }

  /** For checking that a view still binds. No row may be read in this scope. */
  Scope within(Entry entry, View view) {
    return within(entry, view, new Reader.Nobody());
  }

  Scope within(Entry entry, View view, Reader inner) {
    if (views.size() == MAX_VIEW_DEPTH) {
      throw views.contains(entry.id())
          ? new TarnException(
              ErrorCode.INVALID_OBJECT_DEFINITION,
              "infinite recursion detected in view \"%s\"",
              entry.name())
          : new TarnException(
              ErrorCode.TOO_COMPLEX,
              "views nest deeper than the limit of %d levels",
              MAX_VIEW_DEPTH);
    }
    return new Scope(
        past,
        Stream.concat(views.stream(), Stream.of(entry.id())).toList(),
        Optional.of(view.relations()),
        inner);
  }

  Namespace namespace(Context context) {
    return past.isPresent() ? past.get() : context.transaction().namespace();
  }

  Table table(Context context, Entry entry) {
    return past.isPresent()
        ? context.lake().warehouse().table(entry)
        : context.transaction().table(entry);
  }

  View view(Context context, Entry entry) {
    return past.isPresent()
        ? context.lake().warehouse().view(entry)
        : context.transaction().view(entry);
  }
}
