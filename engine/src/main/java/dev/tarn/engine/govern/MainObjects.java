package dev.tarn.engine.govern;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.engine.context.Context;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import java.util.Optional;

/** The objects of main, which rules read: as the transaction has them, if it is there. */
public record MainObjects(Context context, Namespace objects, boolean inUse) {
  public static MainObjects of(Context context) {
    if (context.transaction().ref().name().equals(Ref.MAIN)) {
      return new MainObjects(context, context.transaction().namespace(), true);
    }
    context.session().reading().lookElsewhere();
    Catalog catalog = context.lake().catalog();
    return new MainObjects(
        context, catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit()), false);
  }

  Optional<Entry> live(ObjectId id) {
    return objects.live(id);
  }

  Table table(Entry entry) {
    return inUse ? context.transaction().table(entry) : context.lake().warehouse().table(entry);
  }

  View view(Entry entry) {
    return inUse ? context.transaction().view(entry) : context.lake().warehouse().view(entry);
  }
}
