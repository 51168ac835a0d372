package dev.tarn.engine.system.postgres;

import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.engine.access.ColumnRights;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.system.inventory.Attribute;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.Relation;
import java.util.List;
import java.util.Optional;

/** A relation's grants, column by column. */
record ColumnGrants(Inventory lake, Relation relation) {
  static ColumnKey keyOf(Attribute attribute) {
    return RelationColumns.keyOf(attribute.relation().stored().orElseThrow(), attribute.column());
  }

  /** As in PostgreSQL, someone who has only some columns is shown only those. */
  List<Attribute> usableColumns() {
    Rights rights = lake.rights();
    Optional<ColumnRights> partial =
        lake.relations()
            .acl(relation)
            .filter(acl -> !rights.mayKnowWhole(acl.on()))
            .flatMap(acl -> relation.stored())
            .map(rights::onColumnsOf);
    return relation.attributes().stream()
        .filter(attribute -> partial.map(some -> some.hasAnything(keyOf(attribute))).orElse(true))
        .toList();
  }
}
