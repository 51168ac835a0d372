package dev.tarn.engine.system.inventory;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Namespace;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Lazy;
import dev.tarn.engine.sharing.Received;
import dev.tarn.engine.sharing.SharedRelation;
import dev.tarn.table.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The schemas and relations that shares give a recipient. Anyone else has none. */
final class ReceivedRelations {
  private final Received received;
  private final Warehouse warehouse;
  private final Lazy<Map<Long, Relation>> byOid = new Lazy<>(this::list);

  ReceivedRelations(Context context) {
    received =
        context.rights().isRecipient()
            ? Received.in(context)
            : new Received(List.of(), Namespace.EMPTY);
    warehouse = context.lake().warehouse();
  }

  Stream<SchemaName> schemas() {
    return received.shares().stream().map(ReceivedRelation::schemaOf);
  }

  Stream<Relation> all() {
    return byOid.get().values().stream();
  }

  Optional<Relation> withOid(long oid) {
    return Optional.ofNullable(byOid.get().get(oid));
  }

  Optional<Relation> named(SchemaName schema, String name) {
    return received.find(schema.name(), name).map(this::of);
  }

  private Map<Long, Relation> list() {
    return received.shares().stream()
        .flatMap(share -> received.relationsOf(share).stream())
        .map(this::of)
        .collect(toMap(Relation::oid, relation -> relation, (first, second) -> first));
  }

  private Relation of(SharedRelation shared) {
    return new ReceivedRelation(received.oidOf(shared), shared, warehouse);
  }
}
