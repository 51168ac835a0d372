package dev.tarn.engine.lineage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.lineage.Derivation;
import dev.tarn.catalog.lineage.LineageWriter;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import dev.tarn.table.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Tells apart the definitions that a table or view has had, since a replacement keeps its id. */
public final class Generations {
  private Generations() {}

  public static String of(Table table) {
    return table.generation();
  }

  public static String of(View view) {
    return UUID.nameUUIDFromBytes(view.sql().getBytes(UTF_8)).toString();
  }

  /** A writer of derivations on a branch, which leaves alone what {@code main} still shows. */
  static LineageWriter writer(Warehouse warehouse, Ref branch, List<Derivation> derivations) {
    Catalog catalog = warehouse.catalog();
    Map<ObjectId, String> onMain = new HashMap<>();
    if (!branch.name().equals(Ref.MAIN)) {
      Namespace main = catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit());
      for (Derivation derivation : derivations) {
        main.live(derivation.target())
            .map(
                entry ->
                    entry.kind() == Entry.Kind.VIEW
                        ? of(warehouse.view(entry))
                        : of(warehouse.table(entry)))
            .ifPresent(generation -> onMain.put(derivation.target(), generation));
      }
    }
    return new LineageWriter(branch, derivations, onMain, catalog.clock().instant());
  }
}
