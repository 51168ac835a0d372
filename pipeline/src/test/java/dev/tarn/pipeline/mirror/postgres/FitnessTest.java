package dev.tarn.pipeline.mirror.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Source;
import dev.tarn.testing.Postgres;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each refusal is mended by running the very statement that it gives. */
class FitnessTest extends WithSource {
  private static void check(SourceDatabase database) {
    try (Source source = database.source()) {
      source.requireFit();
      source.tables("public", List.of()).forEach(table -> source.requireFit(table, false));
    }
  }

  private static String remedy(SourceDatabase database, String cause) {
    TarnException refusal = catchThrowableOfType(TarnException.class, () -> check(database));
    assertThat(refusal).hasMessageContaining(cause);
    assertThat(refusal.code()).isEqualTo(ErrorCode.WRONG_STATE);
    return refusal
        .hint()
        .orElseThrow()
        .replace("Run on the source: ", "")
        .replaceFirst(" (or:|Then restart).*", "");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ALTER ROLE tarn NOREPLICATION                                 | may not replicate
      REVOKE CREATE ON DATABASE DB FROM tarn                        | may not create a publication
      ALTER SCHEMA public OWNER TO postgres; REVOKE ALL ON SCHEMA public FROM public | may not use its schema
      ALTER TABLE "T" OWNER TO postgres                             | only its owner
      REVOKE SELECT ON "T" FROM tarn                                | may not read it
      ALTER TABLE "T" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY | row security
      ALTER TABLE "T" SET UNLOGGED                                  | not logged
      ALTER TABLE "T" DROP CONSTRAINT k                             | has no key
      ALTER TABLE "T" REPLICA IDENTITY NOTHING                      | has no key
      ALTER TABLE "T" DROP CONSTRAINT k, ADD PRIMARY KEY (id) DEFERRABLE | has no key
      ALTER TABLE "T" ADD "ID" int                                  | differ only in case
      SET ROLE tarn; CREATE TABLE p (n int) PARTITION BY LIST (n); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); CREATE TABLE p2 PARTITION OF p DEFAULT | has no key
      """)
  void refusesWithTheStatementThatMakesItFit(String damage, String cause) throws Exception {
    database.run("CREATE TABLE \"T\" (id int CONSTRAINT k PRIMARY KEY)");
    database.asAdmin(damage.replace(" DB ", " " + database.name + " "));

    database.asAdmin(remedy(database, cause));

    mirror();
    check(database);
  }

  @Test
  void aServersSettingsAreCheckedOneAfterAnother() throws Exception {
    try (Postgres plain = Postgres.start();
        SourceDatabase there = new SourceDatabase(plain, lake)) {
      there.asAdmin(remedy(there, "wal_level is replica"));
      there.asAdmin("ALTER SYSTEM SET max_replication_slots = 1");
      there.asAdmin("ALTER SYSTEM SET max_wal_senders = 1");
      there.asAdmin("ALTER SYSTEM SET synchronous_standby_names = '*'");
      plain.restart();
      assertThat(remedy(there, "could wait for the lake"))
          .startsWith("ALTER SYSTEM SET synchronous_standby_names");
      there.asAdmin("ALTER SYSTEM RESET synchronous_standby_names");
      plain.restart();
      there.asAdmin(remedy(there, "replication slots"));
      plain.restart();
      there.asAdmin(remedy(there, "WAL senders"));
      plain.restart();

      there.run("CREATE TABLE t (id int PRIMARY KEY)");
      try (Replica mirrored = new Replica(there)) {
        mirrored.catchUp();
        mirrored.copy(List.of(mirrored.table("t")));
        check(there);
      }
    }
  }

  @Test
  void wholeOldRowsCanBeAskedFor() throws Exception {
    mirror("CREATE TABLE t (id int PRIMARY KEY)");

    assertThatThrownBy(() -> replica.source.requireFit(replica.table("t"), true))
        .isInstanceOfSatisfying(
            TarnException.class,
            refusal ->
                assertThat(refusal.hint())
                    .contains("Run on the source: ALTER TABLE public.t REPLICA IDENTITY FULL;"));
  }

  @Test
  void anUnknownSchemaIsNamed() {
    assertThatThrownBy(() -> database.source().tables("nope", List.of()))
        .hasMessage("schema \"nope\" does not exist in the source");
  }
}
