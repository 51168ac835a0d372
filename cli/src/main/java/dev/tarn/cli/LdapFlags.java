package dev.tarn.cli;

import static dev.tarn.cli.SignOnFlags.items;
import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.server.signon.LdapOptions;
import dev.tarn.server.signon.Mapping;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which directory checks a server's passwords. */
final class LdapFlags {
  @Option(
      names = "--ldap-url",
      paramLabel = "LIST",
      description = "The directory's servers: ldaps://HOST, or ldap://HOST for StartTLS.")
  String urls = "";

  @Option(
      names = "--ldap-ca-cert",
      paramLabel = "FILE",
      description = "The authorities of their certificates, in PEM. Default: Java's")
  @Nullable Path authorities;

  @Option(
      names = "--ldap-bind-dn",
      paramLabel = "DN",
      description = "The account that searches for users and groups. Default: anonymous")
  @Nullable String bindDn;

  @Option(
      names = "--ldap-bind-password-file",
      paramLabel = "FILE",
      description = "A file with that account's password.")
  @Nullable Path bindPassword;

  @Option(
      names = "--ldap-user-base",
      paramLabel = "DN",
      description = "The entry under which users lie.")
  String userBase = "";

  @Option(
      names = "--ldap-user-attribute",
      paramLabel = "NAME",
      description =
          "The attribute with a user's name. Default: " + LdapOptions.DEFAULT_USER_ATTRIBUTE)
  String userAttribute = LdapOptions.DEFAULT_USER_ATTRIBUTE;

  @Option(
      names = "--ldap-user-filter",
      paramLabel = "FILTER",
      description = "What a user's entry must also match.")
  String userFilter = LdapOptions.DEFAULT_USER_FILTER;

  @Option(
      names = "--ldap-group-base",
      paramLabel = "DN",
      description = "The entry under which groups lie.")
  @Nullable String groupBase;

  @Option(
      names = "--ldap-group-filter",
      paramLabel = "FILTER",
      description =
          "Finds the groups of {dn} or {user}. Default: by member, uniqueMember and memberUid")
  String groupFilter = LdapOptions.DEFAULT_GROUP_FILTER;

  @Option(
      names = "--ldap-roles",
      paramLabel = "LIST",
      description =
          "The roles that the directory may give, each as GROUP=ROLE or one name for both.")
  String roles = "";

  @Option(
      names = "--ldap-properties",
      paramLabel = "LIST",
      description =
          "The properties that it may set, each as ATTRIBUTE=PROPERTY or one name for both.")
  String properties = "";

  Optional<LdapOptions> options() {
    if (items(urls).isEmpty()) {
      return Optional.empty();
    } else if ((bindDn == null) != (bindPassword == null)) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "give both --ldap-bind-dn and --ldap-bind-password-file, or neither");
    }
    return Optional.of(
        new LdapOptions(
            items(urls),
            Optional.ofNullable(authorities),
            Optional.ofNullable(bindDn)
                .map(dn -> new LdapOptions.Searcher(dn, requireNonNull(bindPassword))),
            userBase,
            userAttribute,
            userFilter,
            Optional.ofNullable(groupBase),
            groupFilter,
            Mapping.of("--ldap", items(roles), items(properties))));
  }
}
