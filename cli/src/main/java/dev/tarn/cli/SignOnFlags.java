package dev.tarn.cli;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.signon.SignOn;
import dev.tarn.engine.signon.UserNames;
import dev.tarn.server.signon.LdapDirectory;
import dev.tarn.server.signon.OidcIssuer;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that say which identity providers a server trusts. */
final class SignOnFlags {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  @Option(
      names = "--sso-users",
      paramLabel = "LIST",
      description =
          "The names that log in through single sign-on, such as '*@example.com' or '*,!etl'. Never admin.")
  String users = "";

  @Mixin OidcFlags oidc = new OidcFlags();
  @Mixin LdapFlags ldap = new LdapFlags();

  @Spec(Spec.Target.MIXEE)
  @Nullable CommandSpec command;

  /** Throws if the flags are unfit. It calls no provider, so a server starts while one is down. */
  SignOn signOn() {
    try {
      Optional<SignOn.Issuer> issuer =
          oidc.options().map(options -> new OidcIssuer(options, Clock.systemUTC(), PATIENCE));
      Optional<SignOn.Directory> directory =
          ldap.options().map(options -> new LdapDirectory(options, PATIENCE));
      requireUnusedUnless(issuer.isPresent(), "--oidc-", "--oidc-issuer");
      requireUnusedUnless(directory.isPresent(), "--ldap-", "--ldap-url");
      boolean any = issuer.isPresent() || directory.isPresent();
      requireUnusedUnless(any, "--sso-", "--oidc-issuer or --ldap-url");
      return any ? new SignOn(UserNames.of(items(users)), issuer, directory) : SignOn.NONE;
    } catch (TarnException unfit) {
      if (unfit.code() != ErrorCode.INVALID_PARAMETER_VALUE) {
        throw unfit;
      }
      throw wrongCall(unfit.getMessage() + unfit.hint().map(hint -> ". " + hint).orElse(""));
    }
  }

  /** Refuses a flag that would do nothing. */
  private void requireUnusedUnless(boolean inUse, String prefix, String needed) {
    for (OptionSpec flag : requireNonNull(command).options()) {
      if (!inUse
          && flag.longestName().startsWith(prefix)
          && !Objects.equals(flag.getValue(), flag.initialValue())) {
        throw wrongCall(flag.longestName() + " needs " + needed);
      }
    }
  }

  private ParameterException wrongCall(String message) {
    return new ParameterException(requireNonNull(command).commandLine(), message);
  }

  /** A list is one text with commas, which a variable and {@code tarn.toml} can hold too. */
  static List<String> items(String list) {
    return Arrays.stream(list.split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
