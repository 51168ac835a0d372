package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.declare.CatalogTypes.TEXTS;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.sharing.Projection;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.catalog.sharing.ShareGrants;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.govern.MainObjects;
import dev.tarn.engine.govern.RuleText;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.table.ProjectionFolder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shares, what they hold, recipients and projections. Only superusers see their rows. */
public final class ShareRelations {
  private record Granted(Share share, long grantees) {}

  private record Held(
      Share share, Share.Item item, Optional<Entry> object, Optional<String> schema) {}

  private record Recipient(Role role, List<String> shares) {}

  private ShareRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.of(SYS, "shares", 15300, forSuperusers(ShareRelations::granted))
            .column("name", TEXT, each -> each.share().name())
            .column("objects", BIGINT, each -> each.share().items().size())
            .column("grantees", BIGINT, Granted::grantees)
            .column("created_at", TIMESTAMPTZ, each -> each.share().createdAt()),
        Declaration.of(SYS, "share_objects", 15301, forSuperusers(ShareRelations::held))
            .column("share_name", TEXT, held -> held.share().name())
            .column("object_type", TEXT, held -> held.item().kind().noun())
            .column("schema_name", TEXT, Held::schema)
            .column("object_name", TEXT, held -> held.object().map(Entry::name))
            .column(
                "shared_as",
                TEXT,
                held -> Optional.of(held.item().name()).filter(unused -> !held.item().isSchema()))
            .lazy("columns", TEXTS, ShareRelations::columns)
            .column(
                "predicate",
                TEXT,
                held -> held.item().predicate().map(text -> RuleText.decode(text).sql())),
        Declaration.of(SYS, "recipients", 15302, forSuperusers(ShareRelations::recipients))
            .key("name", TEXT, each -> each.role().name())
            .column("can_login", BOOLEAN, each -> each.role().is(Role.Attribute.LOGIN))
            .column("has_password", BOOLEAN, each -> each.role().passwordVerifier().isPresent())
            .column("valid_until", TIMESTAMPTZ, each -> each.role().validUntil())
            .column("shares", TEXTS, Recipient::shares),
        Declaration.of(
                SYS,
                "projections",
                15303,
                forSuperusers(lake -> lake.context().lake().catalog().projections().all().stream()))
            .lookedUp(
                "table_name",
                TEXT,
                (lake, each) ->
                    lake.context()
                        .transaction()
                        .namespace()
                        .entry(each.source().object())
                        .map(Entry::name))
            .column("branch", TEXT, each -> each.source().ref())
            .column("state", TEXT, each -> each.state().name().toLowerCase(Locale.ROOT))
            .lookedUp(
                "location",
                TEXT,
                (lake, each) ->
                    new ProjectionFolder(lake.context().lake().warehouse(), each.folder())
                        .location())
            .column("commit_id", BIGINT, each -> each.position().rows().value())
            .column("row_count", BIGINT, each -> each.content().rows())
            .column("files", BIGINT, each -> each.content().files())
            .column("size_bytes", BIGINT, each -> each.content().bytes())
            .column("created_at", TIMESTAMPTZ, Projection::createdAt)
            .column("used_at", TIMESTAMPTZ, Projection::usedAt));
  }

  private static <T> Function<Inventory, Stream<T>> forSuperusers(
      Function<Inventory, Stream<T>> rows) {
    return lake -> lake.rights().isSuperuser() ? rows.apply(lake) : Stream.empty();
  }

  private static Stream<Granted> granted(Inventory lake) {
    Map<ObjectId, Long> counts =
        ShareGrants.ofAll(lake.rules()).values().stream()
            .flatMap(Set::stream)
            .collect(groupingBy(id -> id, Collectors.counting()));
    return lake.rules().all(Share.BOOK).values().stream()
        .map(share -> new Granted(share, counts.getOrDefault(share.id(), 0L)));
  }

  private static Stream<Held> held(Inventory lake) {
    Namespace main = MainObjects.of(lake.context()).objects();
    return lake.rules().all(Share.BOOK).values().stream()
        .flatMap(
            share ->
                share.items().stream()
                    .map(
                        item -> {
                          Optional<Entry> object = main.live(item.object());
                          return new Held(
                              share,
                              item,
                              object,
                              object.flatMap(entry -> main.live(entry.parent())).map(Entry::name));
                        }));
  }

  private static Optional<List<String>> columns(Inventory lake, Held held) {
    return held.object()
        .filter(unused -> !held.item().columns().isEmpty())
        .map(
            relation -> {
              Map<ColumnKey, String> names =
                  RelationColumns.in(lake.context()).of(relation).stream()
                      .collect(toMap(RelationColumns.Keyed::key, RelationColumns.Keyed::name));
              return held.item().columns().stream()
                  .flatMap(key -> Stream.ofNullable(names.get(key)))
                  .toList();
            });
  }

  private static Stream<Recipient> recipients(Inventory lake) {
    Rules rules = lake.rules();
    Map<ObjectId, Share> shares = rules.all(Share.BOOK);
    Map<RoleId, Set<ObjectId>> grants = ShareGrants.ofAll(rules);
    return rules.roles().stream()
        .filter(role -> role.is(Role.Attribute.RECIPIENT))
        .map(
            role ->
                new Recipient(
                    role,
                    (role.memberships().isEmpty()
                            ? Set.of(role.id())
                            : rules.inheritedBy(role.id()))
                        .stream()
                            .flatMap(holder -> grants.getOrDefault(holder, Set.of()).stream())
                            .flatMap(id -> Stream.ofNullable(shares.get(id)))
                            .map(Share::name)
                            .distinct()
                            .sorted()
                            .toList()));
  }
}
