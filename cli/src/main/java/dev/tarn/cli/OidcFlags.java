package dev.tarn.cli;

import static dev.tarn.cli.SignOnFlags.items;

import dev.tarn.server.signon.Mapping;
import dev.tarn.server.signon.OidcOptions;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which JWTs a server accepts. */
final class OidcFlags {
  @Option(
      names = "--oidc-issuer",
      paramLabel = "URL",
      description = "The OpenID Connect issuer whose JWTs log users in.")
  @Nullable String issuer;

  @Option(
      names = "--oidc-audience",
      paramLabel = "LIST",
      description = "The audiences, of which a JWT must name one.")
  String audiences = "";

  @Option(
      names = "--oidc-jwks-url",
      paramLabel = "URL",
      description =
          "Where the issuer's keys are. Default: where it says, if that is on its own host")
  @Nullable String keysUrl;

  @Option(
      names = "--oidc-ca-cert",
      paramLabel = "FILE",
      description = "The authorities of the issuer's certificate, in PEM. Default: Java's")
  @Nullable Path authorities;

  @Option(
      names = "--oidc-algorithms",
      paramLabel = "LIST",
      description = "The signatures that count. Default: " + OidcOptions.DEFAULT_ALGORITHMS)
  String algorithms = OidcOptions.DEFAULT_ALGORITHMS;

  @Option(
      names = "--oidc-user-claim",
      paramLabel = "CLAIM",
      description = "The claim with the user's name. Default: " + OidcOptions.DEFAULT_USER_CLAIM)
  String userClaim = OidcOptions.DEFAULT_USER_CLAIM;

  @Option(
      names = "--oidc-roles-claim",
      paramLabel = "CLAIM",
      description = "The claim with the user's groups. Default: " + OidcOptions.DEFAULT_ROLES_CLAIM)
  String rolesClaim = OidcOptions.DEFAULT_ROLES_CLAIM;

  @Option(
      names = "--oidc-roles",
      paramLabel = "LIST",
      description = "The roles that the issuer may give, each as GROUP=ROLE or one name for both.")
  String roles = "";

  @Option(
      names = "--oidc-properties",
      paramLabel = "LIST",
      description = "The properties that it may set, each as CLAIM=PROPERTY or one name for both.")
  String properties = "";

  Optional<OidcOptions> options() {
    return Optional.ofNullable(issuer)
        .map(
            url ->
                new OidcOptions(
                    url,
                    items(audiences),
                    Optional.ofNullable(keysUrl),
                    Optional.ofNullable(authorities),
                    items(algorithms),
                    userClaim,
                    rolesClaim,
                    Mapping.of("--oidc", items(roles), items(properties))));
  }
}
