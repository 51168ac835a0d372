package dev.tarn.engine.sharing;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a recipient's shares hold at one commit of main. */
public record Received(List<Share> shares, Namespace main) {
  /** Relations' oids lie below twice this, and no lake has as many objects. */
  private static final int SPARE_OIDS = 1 << 27;

  public static Received by(Rights recipient, Namespace main) {
    return new Received(Share.grantedTo(recipient.rules().whole(), recipient.role().id()), main);
  }

  public static Received in(Context context) {
    CatalogSnapshot main = context.transaction().snapshot();
    return by(context.rights(), main);
  }

  public Optional<Share> share(String name) {
    return shares.stream().filter(share -> share.name().equals(name)).findAny();
  }

  public Optional<SharedRelation> find(String share, String name) {
    return share(share).flatMap(found -> find(found, name));
  }

  /**
   * A table or view that was added by itself hides one of a schema, and an earlier schema a later.
   */
  private Optional<SharedRelation> find(Share share, String name) {
    Optional<Share.Item> own =
        share.items().stream()
            .filter(item -> !item.isSchema() && item.name().equals(name))
            .findAny();
    if (own.isPresent()) {
      return main.live(own.get().object())
          .map(entry -> new SharedRelation(share, own.get(), entry));
    }
    return share.items().stream()
        .filter(Share.Item::isSchema)
        .flatMap(
            schema ->
                main
                    .find(schema.object(), name)
                    .filter(entry -> !hasOwnItem(share, entry))
                    .map(entry -> new SharedRelation(share, schema, entry))
                    .stream())
        .findFirst();
  }

  /** Its schema must not show whole what its own item narrows. */
  private static boolean hasOwnItem(Share share, Entry relation) {
    return share.items().stream().anyMatch(item -> item.object().equals(relation.id()));
  }

  /** In the order of their names. */
  public List<SharedRelation> relationsOf(Share share) {
    Map<String, Optional<SharedRelation>> byName = new TreeMap<>();
    share.items().stream()
        .filter(item -> !item.isSchema())
        .forEach(item -> byName.put(item.name(), find(share, item.name())));
    for (Share.Item schema : share.items().stream().filter(Share.Item::isSchema).toList()) {
      main.children(schema.object()).stream()
          .filter(entry -> !hasOwnItem(share, entry))
          .forEach(
              entry ->
                  byName.putIfAbsent(
                      entry.name(), Optional.of(new SharedRelation(share, schema, entry))));
    }
    return byName.values().stream().flatMap(Optional::stream).toList();
  }

  /** That of the object itself, unless the recipient has it under an earlier name too. */
  public long oidOf(SharedRelation relation) {
    Entry entry = relation.entry();
    boolean first =
        shares.stream()
            .flatMap(
                share ->
                    share.items().stream()
                        .filter(
                            item ->
                                item.object().equals(entry.id())
                                    || (item.object().equals(entry.parent())
                                        && !hasOwnItem(share, entry)))
                        .map(item -> new SharedRelation(share, item, entry)))
            .findFirst()
            .equals(Optional.of(relation));
    return first
        ? entry.id().value()
        : SPARE_OIDS
            + Math.floorMod(
                List.of(relation.share().id().value() * 1_000_003, relation.name()).hashCode(),
                SPARE_OIDS);
  }
}
