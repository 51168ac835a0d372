package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.signon.SignOn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** No test here logs in, so none of the hosts is called. */
class SignOnFlagsTest {
  private static final String OIDC =
      "--sso-users=* --oidc-issuer=https://localhost --oidc-audience=tarn";
  private static final String LDAP =
      "--sso-users=* --ldap-url=ldaps://localhost --ldap-user-base=dc=x";

  @TempDir Path folder;

  private SignOn signOn(Map<String, String> environment, String flags) {
    CommandLine program = new CommandLine(new TarnCommand()).setOverwrittenOptionsAllowed(true);
    program
        .setDefaultValueProvider(Settings.read(program, environment, folder.resolve("tarn.toml")))
        .parseArgs(("serve " + flags.replace("OIDC", OIDC).replace("LDAP", LDAP)).split(" "));
    return program.getSubcommands().get("serve").<ServeCommand>getCommand().signOnFlags.signOn();
  }

  @Test
  void theFileAndTheEnvironmentSetThemToo() throws IOException {
    assertThat(signOn(Map.of(), "")).isEqualTo(SignOn.NONE);
    Files.writeString(
        folder.resolve("tarn.toml"),
        """
        [serve]
        sso-users = "*@example.com, !etl@*"
        oidc-issuer = "https://localhost"
        """);
    SignOn signOn = signOn(Map.of("TARN_OIDC_AUDIENCE", "tarn"), "");
    assertThat(signOn.issuer()).isPresent();
    assertThat(signOn.directory()).isEmpty();
    assertThat(
            Stream.of(
                "Ana@example.com", "etl@example.com", "ana@exampleXcom", "ana@example.com.org"))
        .filteredOn(signOn.users()::includes)
        .containsExactly("Ana@example.com");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --sso-users=*                           | --sso-users needs --oidc-issuer or --ldap-url
          LDAP --oidc-roles=a                     | --oidc-roles needs --oidc-issuer
          OIDC --ldap-user-attribute=mail         | --ldap-user-attribute needs --ldap-url
          OIDC --sso-users=!etl                   | --sso-users must say which names
          OIDC --oidc-audience=,                  | needs --oidc-audience
          OIDC --oidc-issuer=http://id.example    | must begin with https://
          OIDC --oidc-issuer=http://127.0.0.1.example | must begin with https://
          OIDC --oidc-jwks-url=file:///keys       | must be a URL with a host
          OIDC --oidc-algorithms=RS256,HS256      | --oidc-algorithms takes
          OIDC --oidc-algorithms=none             | --oidc-algorithms takes
          OIDC --oidc-roles=a=                    | --oidc-roles takes a name
          OIDC --oidc-properties=a=x,b=x          | gives one property twice
          LDAP --ldap-url=ldaps://localhost/dc=x  | --ldap-url takes
          LDAP --ldap-user-base=people            | --ldap-user-base must be a distinguished name
          LDAP --ldap-user-filter=(a=b            | --ldap-user-filter is not
          LDAP --ldap-group-filter=(cn=*)         | neither {dn} nor {user}
          LDAP --ldap-roles=a                     | needs --ldap-group-base
          LDAP --ldap-bind-dn=cn=tarn             | give both
          """)
  void anUnfitFlagIsAWrongCall(String flags, String message) {
    assertThatThrownBy(() -> signOn(Map.of(), flags))
        .isInstanceOf(CommandLine.ParameterException.class)
        .hasMessageContaining(message);
  }
}
