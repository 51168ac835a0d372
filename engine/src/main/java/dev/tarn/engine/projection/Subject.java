package dev.tarn.engine.projection;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.sharing.Received;
import dev.tarn.engine.sharing.SharedRelation;
import dev.tarn.table.Warehouse;
import java.util.Optional;

/**
 * What a principal asks for who may not have its files: a table under rules, or a share's table or
 * view.
 */
public record Subject(Entry entry, Optional<SharedRelation> shared) {
  /** Absent if there is none of this name that they may read some of, but not all. */
  public static Optional<Subject> named(
      Rights rights, Warehouse warehouse, CatalogSnapshot snapshot, String schema, String name) {
    if (rights.isRecipient()) {
      return Received.by(rights, snapshot)
          .find(schema, name)
          .map(found -> new Subject(found.entry(), Optional.of(found)));
    }
    return snapshot
        .find(ObjectId.ROOT, schema)
        .flatMap(parent -> snapshot.find(parent.id(), name))
        .filter(entry -> entry.kind() == Entry.Kind.TABLE && !Restriction.seesAll(rights, entry))
        .filter(
            entry ->
                rights
                    .seeing(new RelationColumns(warehouse, Optional::empty))
                    .holdsOnAnyColumn(Privilege.SELECT, entry))
        .map(entry -> new Subject(entry, Optional.empty()));
  }
}
