package dev.tarn.catalog.access;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.CommitRequest;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.OperationId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules on SQLite and on PostgreSQL, as two nodes that share the database see them. */
@ParameterizedClass
@ValueSource(strings = {"sqlite", "postgres"})
class AccessStoreTest {
  private static final BranchId MAIN = new BranchId(1);
  @Started private static Postgres postgres;

  private final String store;
  private Catalog here;
  private Catalog there;

  AccessStoreTest(String store) {
    this.store = store;
  }

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    String url = store.equals("postgres") ? postgres.newDatabase() : "";
    Supplier<Catalog> node =
        () ->
            Catalog.open(
                url.isEmpty()
                    ? Database.sqlite(folder.resolve("metadata.db"))
                    : Database.postgres(url),
                Clock.systemUTC());
    here = node.get();
    there = node.get();
  }

  @AfterEach
  void close() {
    here.close();
    there.close();
  }

  private Rules rules() {
    return here.access().current();
  }

  private Rules seenThere() {
    return there.access().current();
  }

  private void apply(Rules edited) {
    here.access().apply(edited.edits());
  }

  private Role newRole(String name) {
    return Role.of(new RoleId(here.newObjectId().value()), name).with(Role.Attribute.LOGIN, true);
  }

  private Role created(String name) {
    apply(rules().with(newRole(name)));
    return rules().role(name).orElseThrow();
  }

  private static Role joining(Role member, Role group) {
    return member.withMembership(
        group.id(), Optional.of(new Role.Membership(RoleId.FOUNDER, false)));
  }

  private static Rules granting(Rules rules, Role role) {
    Acl acl = rules.acl(Securable.DATABASE);
    return rules.with(
        acl.withGrants(
            Stream.concat(
                acl.grants(),
                Stream.of(new Grant(role.id(), Privilege.CREATE, RoleId.FOUNDER, true)))));
  }

  private CommitOutcome commit(
      BranchId branch, String author, Change change, Attachment... attachments) {
    return here.commit(
        new CommitRequest(
            OperationId.random(),
            branch,
            author,
            "",
            List.of(change),
            Map.of(),
            List.of(attachments)));
  }

  private Entry newEntry(Entry.Kind kind, ObjectId parent) {
    ObjectId id = here.newObjectId();
    return new Entry(id, kind, parent, "o" + id.value(), "", false);
  }

  private Entry committed(BranchId branch, String author, Optional<Entry> before, Entry after) {
    assertThat(commit(branch, author, Change.of(before, after)))
        .isInstanceOf(CommitOutcome.Applied.class);
    return after;
  }

  private Ref branch(String name, String from, String author) {
    assertThat(
            here.refs()
                .createBranch(name, here.at(here.refs().find(from).orElseThrow().commit()), author))
        .isTrue();
    return here.refs().find(name).orElseThrow();
  }

  /** Both are made against the same rules, and the second loses. */
  private void assertConflict(Rules first, Rules second) {
    apply(first);
    assertThatThrownBy(() -> there.access().apply(second.edits()))
        .isInstanceOfSatisfying(
            TarnException.class,
            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.SERIALIZATION_FAILURE));
  }

  @Test
  void whatOneNodeChangesTheOtherSeesNext() {
    Role team = created("team");
    Role ana = created("it's \"ana\" 🦆");
    assertThat(seenThere().inheritedBy(ana.id())).containsExactly(ana.id());
    assertThat(seenThere().acl(Securable.DATABASE).explicit()).isFalse();

    Role changed =
        joining(ana, team)
            .withPasswordVerifier(Optional.of("v"))
            .withValidUntil(Optional.of(Instant.parse("2999-01-01T00:00:00.000001Z")));
    Rules edited = granting(rules().with(changed), team);
    apply(edited);

    assertThat(seenThere().role(ana.name())).contains(changed);
    assertThat(seenThere().inheritedBy(ana.id())).containsExactly(ana.id(), team.id());
    assertThat(seenThere().acl(Securable.DATABASE)).isEqualTo(edited.acl(Securable.DATABASE));
    assertThat(seenThere().involving(team.id()))
        .extracting(Acl::on)
        .containsExactly(Securable.DATABASE);
  }

  @Test
  void rulesThatHaveNotChangedAreNotReadAgain() {
    Role ana = created("ana");
    assertThat(seenThere().role(ana.id())).contains(ana);
    Role kept = seenThere().role(ana.id()).orElseThrow();
    committed(MAIN, "ana", Optional.empty(), newEntry(Entry.Kind.TABLE, ObjectId.PUBLIC));
    branch("etl", Ref.MAIN, "ana");
    created("bob");
    assertThat(seenThere().role(ana.id())).containsSame(kept);
  }

  @Test
  void aCommitsAuthorOwnsWhatItCreates() {
    Role ana = created("ana");
    Entry table = newEntry(Entry.Kind.TABLE, ObjectId.PUBLIC);
    assertThat(seenThere().acl(Securable.of(table)).owner()).isEqualTo(RoleId.FOUNDER);
    committed(MAIN, "ana", Optional.empty(), table);
    committed(MAIN, "admin", Optional.of(table), table.withDropped(true));
    assertThat(seenThere().acl(Securable.of(table))).isEqualTo(Acl.initial(table, ana.id()));
  }

  @Test
  void anAuthorWhoIsGoneCreatesNothing() {
    assertThat(
            commit(
                MAIN,
                "gone",
                Change.of(Optional.empty(), newEntry(Entry.Kind.VIEW, ObjectId.PUBLIC))))
        .isInstanceOf(CommitOutcome.Rejected.class);
  }

  @Test
  void anObjectKeepsTheSchemaThatItHasOnMain() {
    ObjectId other =
        committed(MAIN, "admin", Optional.empty(), newEntry(Entry.Kind.SCHEMA, ObjectId.ROOT)).id();
    Entry table =
        committed(MAIN, "admin", Optional.empty(), newEntry(Entry.Kind.TABLE, ObjectId.PUBLIC));
    committed(
        branch("etl", Ref.MAIN, "admin").branch().orElseThrow(),
        "admin",
        Optional.of(table),
        table.named(other, "moved"));
    assertThat(seenThere().acl(Securable.of(table)).schema()).contains(ObjectId.PUBLIC);
    committed(MAIN, "admin", Optional.of(table), table.named(other, "moved"));
    assertThat(seenThere().acl(Securable.of(table)).schema()).contains(other);
  }

  @Test
  void aBranchOfAClosedBranchIsClosed() {
    Role ana = created("ana");
    assertThat(seenThere().acl(Securable.of(branch("open", Ref.MAIN, "ana"))).byGrantee())
        .containsOnlyKeys(ana.id(), RoleId.PUBLIC);
    apply(
        rules()
            .with(
                rules()
                    .acl(Securable.of(MAIN))
                    .without(grant -> grant.grantee().equals(RoleId.PUBLIC))));
    assertThat(seenThere().refsWithExplicitGrants()).containsExactly(Securable.of(MAIN));
    Securable closed = Securable.of(branch("closed", Ref.MAIN, "ana"));
    assertThat(seenThere().acl(closed).byGrantee()).containsOnlyKeys(ana.id());
    assertThat(seenThere().refsWithExplicitGrants())
        .containsExactlyInAnyOrder(Securable.of(MAIN), closed);
  }

  @Test
  void rulesLandWithTheirCommitOrNotAtAll() {
    Entry table = newEntry(Entry.Kind.TABLE, ObjectId.PUBLIC);
    Attachment ana = rules().with(newRole("ana")).edits().asAttachment();
    Attachment namesake = rules().with(newRole("ana")).edits().asAttachment();
    assertThat(commit(MAIN, "admin", Change.of(Optional.of(table), table), ana))
        .isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(seenThere().role("ana")).isEmpty();
    assertThat(commit(MAIN, "admin", Change.of(Optional.empty(), table), ana))
        .isInstanceOf(CommitOutcome.Applied.class);
    assertThat(seenThere().role("ana")).isPresent();
    assertThat(
            commit(MAIN, "admin", Change.of(Optional.of(table), table.withDropped(true)), namesake))
        .isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(there.at(there.refs().find(MAIN).orElseThrow().commit()).live(table.id()))
        .isPresent();
  }

  @Test
  void twoChangesCannotMakeACycleTogether() {
    Role a = created("a");
    Role b = created("b");
    assertConflict(rules().with(joining(a, b)), rules().with(joining(b, a)));
  }

  @Test
  void aRoleIsNotDroppedWhileItGainsSomething() {
    Role a = created("a");
    Role b = created("b");
    Role c = created("c");
    Role d = created("d");
    assertConflict(granting(rules(), a), rules().without(a));
    assertConflict(rules().without(b), granting(rules(), b));
    assertConflict(rules().with(joining(a, c)), rules().without(c));
    assertConflict(rules().without(d), rules().with(joining(c, d)));
  }

  @Test
  void aRevocationIsNotUndoneByAGrantThatDidNotSeeIt() {
    Role ana = created("ana");
    assertConflict(
        rules().with(rules().acl(Securable.DATABASE).without(grant -> true)),
        granting(rules(), ana));
  }

  @Test
  void noTokenIsIssuedForAPasswordThatHasJustChanged() {
    Role ana = created("ana");
    Instant now = Instant.parse("2030-01-01T00:00:00Z");
    StoredToken token =
        new StoredToken(
            "id", "hash", ana.id(), StoredToken.Origin.PASSWORD, "id", now, now.plusSeconds(1));
    assertThat(here.access().issue(token, ana, Optional.empty())).isTrue();
    assertThat(seenThere().tokenWithHash("hash")).contains(token);
    apply(rules().with(ana.withPasswordVerifier(Optional.of("new"))));
    assertThat(here.access().issue(token, ana, Optional.empty())).isFalse();
    assertThat(seenThere().tokenWithHash("hash")).isEmpty();
  }

  @Test
  void nodesShareTheSecretOfDecoys() {
    assertThat(here.access().decoySecret()).hasSize(32).isEqualTo(there.access().decoySecret());
  }
}
