package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;
import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.access.OutsideUser;
import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RoleValues;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.StoredToken;
import dev.tarn.engine.access.Logins;
import dev.tarn.engine.grants.GrantListing;
import dev.tarn.engine.system.declare.CatalogTypes;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The lake's roles with their properties and identities, its grants and its tokens. */
public final class AccessRelations {
  private record Property(Role holder, String name, String value) {}

  private AccessRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(roles(), properties(), identities(), grants(), tokens());
  }

  private static Declaration<?, ?> roles() {
    return Declaration.of(SYS, "roles", 15007, lake -> lake.rules().roles().stream())
        .column("name", TEXT, Role::name)
        .column("can_login", BOOLEAN, role -> role.is(Role.Attribute.LOGIN))
        .column("superuser", BOOLEAN, role -> role.is(Role.Attribute.SUPERUSER))
        .column("inherit", BOOLEAN, role -> role.is(Role.Attribute.INHERIT))
        .column("valid_until", TIMESTAMPTZ, Role::validUntil)
        .lookedUp(
            "member_of",
            CatalogTypes.TEXTS,
            (lake, role) ->
                role.memberships().keySet().stream().map(lake::nameOf).sorted().toList());
  }

  private static Declaration<?, ?> properties() {
    return Declaration.of(SYS, "user_properties", 15100, AccessRelations::properties)
        .column("role_name", TEXT, property -> property.holder().name())
        .column("name", TEXT, Property::name)
        .column("value", TEXT, Property::value);
  }

  /** Others see their own and what they inherit, which is what {@code user_property} draws on. */
  private static Stream<Property> properties(Inventory lake) {
    Rules rules = lake.rules();
    Map<RoleId, Map<String, String>> known =
        lake.rights().isSuperuser()
            ? rules.all(RoleValues.PROPERTIES)
            : rules.inheritedBy(lake.rights().role().id()).stream()
                .collect(toMap(id -> id, id -> RoleValues.PROPERTIES.of(rules, id)));
    return known.entrySet().stream()
        .flatMap(
            held ->
                rules.role(held.getKey()).stream()
                    .flatMap(
                        role ->
                            held.getValue().entrySet().stream()
                                .map(one -> new Property(role, one.getKey(), one.getValue()))));
  }

  private static Declaration<?, ?> identities() {
    return Declaration.of(SYS, "identities", 15101, AccessRelations::identities)
        .lookedUp("user_name", TEXT, (lake, user) -> lake.nameOf(user.getKey()))
        .column("provider", TEXT, user -> user.getValue().identity().provider())
        .column("subject", TEXT, user -> user.getValue().identity().subject())
        .lookedUp(
            "roles",
            CatalogTypes.TEXTS,
            (lake, user) ->
                user.getValue().groups().stream()
                    .flatMap(group -> lake.rules().role(group).stream())
                    .map(Role::name)
                    .sorted()
                    .toList())
        .column(
            "properties",
            CatalogTypes.TEXTS,
            user -> user.getValue().properties().stream().sorted().toList());
  }

  private static Stream<Map.Entry<RoleId, OutsideUser>> identities(Inventory lake) {
    Rules rules = lake.rules();
    RoleId own = lake.context().login().role().id();
    return lake.rights().isSuperuser()
        ? OutsideUsers.all(rules).entrySet().stream()
            .filter(user -> rules.role(user.getKey()).isPresent())
        : OutsideUsers.of(rules, own).map(user -> Map.entry(own, user)).stream();
  }

  private static Declaration<?, ?> grants() {
    return Declaration.of(SYS, "grants", 15008, lake -> GrantListing.all(lake.context()))
        .column("object_type", TEXT, row -> row.object().on().kind().noun())
        .column("schema_name", TEXT, row -> row.object().schema())
        .column("object_name", TEXT, row -> row.object().name())
        .column("grantee", TEXT, GrantListing.Row::grantee)
        .column("privilege", TEXT, GrantListing.Row::privilege)
        .column("grantor", TEXT, GrantListing.Row::grantor)
        .column("grantable", BOOLEAN, GrantListing.Row::grantable)
        .column("column_name", TEXT, GrantListing.Row::column);
  }

  private static Declaration<?, ?> tokens() {
    return Declaration.of(SYS, "tokens", 15009, AccessRelations::tokens)
        .column("id", TEXT, StoredToken::id)
        .lookedUp("user_name", TEXT, (lake, token) -> lake.nameOf(token.user()))
        .lookedUp("origin", TEXT, AccessRelations::origin)
        .column("created_at", TIMESTAMPTZ, StoredToken::createdAt)
        .column("expires_at", TIMESTAMPTZ, StoredToken::expiresAt)
        .forRecipients();
  }

  private static String origin(Inventory lake, StoredToken token) {
    if (Logins.isFromProvider(lake.rules(), token)) {
      return "sso";
    }
    return token.family().equals(token.id())
        ? token.origin().name().toLowerCase(Locale.ROOT)
        : "exchange";
  }

  private static Stream<StoredToken> tokens(Inventory lake) {
    Optional<RoleId> only =
        lake.rights().isSuperuser()
            ? Optional.empty()
            : Optional.of(lake.context().login().role().id());
    return lake.rules().tokens(only).stream()
        .filter(token -> token.expiresAt().isAfter(lake.context().statementStart()));
  }
}
