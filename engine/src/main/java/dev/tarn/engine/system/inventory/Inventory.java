package dev.tarn.engine.system.inventory;

import dev.tarn.engine.context.Context;
import java.util.Optional;

/** All that the system relations and the catalog functions can tell one statement. */
public record Inventory(Context context, Relations relations, TypeNames typeNames) {
  /** A view's query. A built-in relation has none. */
  public Optional<String> queryOf(Relation relation) {
    return relation instanceof StoredView view
        ? Optional.of(new ViewText(context, relations, view.view()).current())
        : Optional.empty();
  }
}
