package dev.tarn.engine.signon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Refs;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.access.Door;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What becomes of a provider's word, on either metadata database. */
abstract class AccountsContract {
  private static final String ISSUER = "https://issuer.example";

  private Lake lake;
  private TestSession admin;
  private Accounts node;

  abstract Lake open() throws Exception;

  @BeforeEach
  void createRoles() throws Exception {
    lake = open();
    admin = new TestSession(lake);
    node = newNode();
    admin.run("CREATE ROLE analysts; CREATE ROLE finance; CREATE ROLE granted");
  }

  @AfterEach
  void close() {
    admin.close();
    lake.close();
  }

  private Accounts newNode() {
    return new Accounts(lake.resources().catalog());
  }

  private static Accounts.Account logIn(Accounts node, Assertion assertion) {
    return node.of(assertion, Door.REST, "192.0.2.1");
  }

  private static Assertion token(
      String subject, String name, int second, Map<String, String> properties, String... roles) {
    Instant issuedAt = Instant.ofEpochSecond(1_800_000_000L + second);
    return new Assertion(
        ISSUER,
        subject,
        name,
        Set.of(roles),
        properties,
        Optional.of(new Assertion.Term(issuedAt, issuedAt.plusSeconds(3600))));
  }

  private static Assertion ana(int second, String... roles) {
    return token("1", "ana", second, Map.of(), roles);
  }

  private String rolesOfAna() {
    return admin.value("SELECT member_of FROM sys.roles WHERE name = 'ana'");
  }

  private long versionOfRules() {
    Refs refs = lake.resources().catalog().refs();
    return refs.headOf(refs.find(Ref.MAIN).orElseThrow()).orElseThrow().rulesVersion();
  }

  @Test
  void aProviderTakesBackOnlyWhatItGave() {
    logIn(node, token("1", "ana", 0, Map.of("region", "eu", "desk", "fx"), "analysts"));
    admin.run("GRANT granted TO ana; ALTER USER ana WITH (floor = 3)");
    logIn(node, token("1", "ana", 1, Map.of("region", "us"), "finance", "granted"));
    assertThat(rolesOfAna()).isEqualTo("{finance,granted}");
    assertThat(admin.rows("SELECT * FROM sys.identities"))
        .containsExactly("ana|" + ISSUER + "|1|{finance}|{region}");
    assertThat(admin.rows("SELECT name, value FROM sys.user_properties ORDER BY 1"))
        .containsExactly("floor|3", "region|us");
    logIn(node, ana(2));
    assertThat(rolesOfAna()).isEqualTo("{granted}");
    assertThat(admin.rows("SELECT name FROM sys.user_properties")).containsExactly("floor");
  }

  @Test
  void whatAStatementGivesAgainIsNoLongerTheProviders() {
    logIn(node, token("1", "ana", 0, Map.of("desk", "fx"), "analysts", "finance", "granted"));
    admin.run(
        "GRANT analysts TO ana; REVOKE finance FROM ana; GRANT finance TO ana WITH ADMIN OPTION");
    admin.run("ALTER USER ana WITH (desk = 'bonds')");
    assertThat(admin.notices()).isEmpty();
    logIn(node, ana(1, "analysts"));
    logIn(node, ana(2));
    assertThat(rolesOfAna()).isEqualTo("{analysts,finance}");
    assertThat(admin.rows("SELECT name, value FROM sys.user_properties"))
        .containsExactly("desk|bonds");
  }

  @Test
  void aLoginThatStatesNothingNewLeavesEveryCacheOfRulesValid() {
    logIn(node, ana(0, "analysts"));
    long version = versionOfRules();
    logIn(node, ana(0, "analysts"));
    logIn(newNode(), ana(1, "analysts"));
    assertThat(versionOfRules()).isEqualTo(version);
    logIn(node, ana(2));
    assertThat(versionOfRules()).isGreaterThan(version);
  }

  @Test
  void anOlderTokenChangesNothingOnAnyNode() {
    logIn(node, ana(0));
    logIn(newNode(), ana(20));
    for (Accounts any : List.of(node, node, newNode())) {
      assertThat(logIn(any, ana(10, "analysts")).user().memberships()).isEmpty();
    }
    logIn(node, ana(21, "finance"));
    assertThat(rolesOfAna()).isEqualTo("{finance}");
  }

  @Test
  void firstLoginsOnManyNodesAtOnceMakeOneUserAsTheNewestTokenSays() {
    List<CompletableFuture<Accounts.Account>> logins =
        IntStream.range(0, 8)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () -> logIn(newNode(), ana(i, i == 7 ? "finance" : "analysts")),
                        task -> new Thread(task).start()))
            .toList();
    assertThat(logins.stream().map(login -> login.join().user().id()).distinct()).hasSize(1);
    assertThat(rolesOfAna()).isEqualTo("{finance}");
  }

  @Test
  void aNameThatIsTakenStaysItsHolders() {
    logIn(node, ana(0));
    Assertion fromElsewhere =
        new Assertion("ldap", "1", "ana", Set.of(), Map.of(), Optional.empty());
    for (Assertion claim :
        List.of(
            token("2", "admin", 0, Map.of()),
            token("2", "analysts", 0, Map.of()),
            token("2", "Ana", 0, Map.of()),
            fromElsewhere)) {
      assertThat(assertThrows(TarnException.class, () -> logIn(node, claim)).code())
          .isEqualTo(ErrorCode.INVALID_AUTHORIZATION);
    }
    assertThat(logIn(node, token("1", "renamed", 1, Map.of())).user().name()).isEqualTo("ana");
  }

  @Test
  void aDroppedUserComesBackAsANewOneAndADroppedRoleIsForgotten() {
    Accounts.Account first = logIn(node, ana(0, "analysts", "finance"));
    admin.run("DROP ROLE finance");
    logIn(node, ana(0, "analysts", "finance"));
    admin.run("GRANT granted TO ana; DROP USER ana");
    assertThat(logIn(node, ana(0, "analysts")).user().id()).isNotEqualTo(first.user().id());
    assertThat(rolesOfAna()).isEqualTo("{analysts}");
    assertThat(admin.rows("SELECT user_name FROM sys.identities")).containsExactly("ana");
  }

  @Test
  void aSuperuserCanHandAUserToAnIdentity() {
    admin.run("CREATE USER anna IN ROLE granted IDENTITY '1' FROM '" + ISSUER + "'");
    Accounts.Account account = logIn(node, ana(0, "analysts"));
    assertThat(account.user().name()).isEqualTo("anna");
    assertThat(account.user().memberships()).hasSize(2);
  }

  @Test
  void noProviderGivesAUserOrAWayToASuperuser() {
    admin.run(
        "CREATE USER bob; CREATE ROLE root SUPERUSER; CREATE ROLE wheel NOINHERIT IN ROLE root");
    logIn(node, ana(0, "admin", "root", "wheel", "bob", "ana", "missing", "analysts"));
    assertThat(rolesOfAna()).isEqualTo("{analysts}");
  }

  @Test
  void eachChangeIsAuditedAndNothingElse() {
    logIn(node, token("1", "ana", 0, Map.of("region", "eu"), "analysts"));
    logIn(node, ana(20));
    logIn(node, ana(21));
    logIn(newNode(), ana(10, "finance"));
    assertThat(admin.rows("SELECT detail FROM sys.audit WHERE user_name = 'ana'"))
        .containsExactlyInAnyOrder(
            ISSUER + " gives the roles [analysts] and the properties [region]",
            ISSUER + " gives the roles [] and the properties []");
  }

  @Test
  void aZeroByteIsRefused() {
    assertThat(
            assertThrows(
                TarnException.class,
                () -> logIn(node, token("1", "ana", 0, Map.of("region", "e\0u")))))
        .hasMessageContaining("zero byte");
  }
}
