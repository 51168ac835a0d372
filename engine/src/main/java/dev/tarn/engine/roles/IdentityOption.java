package dev.tarn.engine.roles;

import dev.tarn.catalog.access.OutsideUser;
import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import java.util.Optional;

/** {@code IDENTITY {'subject' FROM 'provider' | NULL}}, which says whose user a role is. */
record IdentityOption(Optional<OutsideUser.Identity> identity) {
  /** Reads what follows IDENTITY. */
  static IdentityOption parse(TokenCursor cursor) {
    if (cursor.accept("null")) {
      return new IdentityOption(Optional.empty());
    }
    String subject = cursor.string();
    cursor.expect("from");
    String provider = cursor.string();
    if (subject.isEmpty() || !(provider.equals("ldap") || provider.contains("://"))) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE, "an identity is a subject from a provider")
          .withHint("The provider is an issuer's URL, or 'ldap'.");
    }
    return new IdentityOption(Optional.of(new OutsideUser.Identity(provider, subject)));
  }

  /** What one provider gave, the next may take back. */
  Rules applyTo(Rules rules, RoleId role) {
    identity
        .flatMap(wanted -> OutsideUsers.holderOf(rules, wanted))
        .filter(holder -> !holder.id().equals(role))
        .ifPresent(
            holder -> {
              throw new TarnException(
                  ErrorCode.DUPLICATE_OBJECT,
                  "the identity is already that of \"%s\"",
                  holder.name());
            });
    return OutsideUsers.set(
        rules,
        role,
        identity.map(
            wanted ->
                OutsideUsers.of(rules, role)
                    .map(old -> new OutsideUser(wanted, old.groups(), old.properties()))
                    .orElseGet(() -> OutsideUser.of(wanted))));
  }
}
