package dev.tarn.rest.call;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.engine.sharing.Received;
import dev.tarn.engine.sharing.SharedRelation;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A recipient's shares as namespaces, and all that is in them as tables. No entry here leads to any
 * file.
 */
record ShareNames(Received received) {
  Optional<Entry> schema(String name) {
    return received.share(name).map(ShareNames::entryOf);
  }

  Optional<Entry> table(Entry schema, String name) {
    return received.find(schema.name(), name).map(ShareNames::entryOf);
  }

  Stream<Entry> children(ObjectId parent, Entry.Kind kind, String afterName) {
    Stream<Entry> all =
        parent.equals(ObjectId.ROOT)
            ? received.shares().stream()
                .map(ShareNames::entryOf)
                .sorted(Comparator.comparing(Entry::name))
            : received.shares().stream()
                .filter(share -> share.id().equals(parent))
                .flatMap(share -> received.relationsOf(share).stream())
                .map(ShareNames::entryOf);
    return all.filter(entry -> entry.kind() == kind && entry.name().compareTo(afterName) > 0);
  }

  private static Entry entryOf(Share share) {
    return new Entry(share.id(), Entry.Kind.SCHEMA, ObjectId.ROOT, share.name(), "", false);
  }

  private static Entry entryOf(SharedRelation relation) {
    return new Entry(
        relation.entry().id(), Entry.Kind.TABLE, relation.share().id(), relation.name(), "", false);
  }
}
