package dev.tarn.engine.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShowCreateTest {
  @TempDir static Path folder;

  private static Lake lake;
  private TestSession session;

  @BeforeAll
  static void openLake() {
    lake = Lake.open(LakeOptions.in(folder));
  }

  @AfterAll
  static void closeLake() {
    lake.close();
  }

  @BeforeEach
  void begin() {
    session = new TestSession(lake);
    session.run("BEGIN");
  }

  @AfterEach
  void rollBack() {
    session.close();
  }

  @Test
  void aTableComesBackTheSame() {
    session.run(
        """
        CREATE TABLE "It's" (
          "primary" bigint, "a""b" varchar(5) NOT NULL DEFAULT 'x''y' COMMENT 'the ''b''', ts timestamptz DEFAULT now(),
          s struct("Day" date, tags map(text, numeric(4,1)[])), known boolean, PRIMARY KEY ("primary", "a""b"))
        PARTITIONED BY (bucket(8, "primary"), month(s."Day")) SORTED BY (ts DESC NULLS LAST, truncate(2, "a""b"))
        WITH (format_version = 3, compression = 'zstd', 'team.owner' = '007 ''x''');
        ALTER TABLE "It's" ALTER COLUMN known SET DEFAULT true AND now() IS NOT NULL;
        COMMENT ON TABLE "It's" IS 'two
        lines; one comment'
        """);
    String statements = session.value("SHOW CREATE TABLE \"It's\"");
    List<String> before = facts();

    session.run("DROP TABLE \"It's\"");
    session.run(statements);

    assertThat(facts()).isEqualTo(before);
    assertThat(session.value("SHOW CREATE TABLE \"It's\"")).isEqualTo(statements);
    assertThat(
            session.value(
                "INSERT INTO \"It's\" (\"primary\") VALUES (1) RETURNING \"a\"\"b\", known"))
        .isEqualTo("x'y|t");
  }

  private List<String> facts() {
    return session.rows(
        """
        SELECT attname, format_type(atttypid, atttypmod), attnotnull, atthasdef, col_description(c.oid, attnum), reloptions, obj_description(c.oid)
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relname LIKE 'It''s%' ORDER BY relname, attnum
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1",
        "ALTER TABLE t RENAME TO u",
        "ALTER TABLE t RENAME TO c",
        "ALTER TABLE t RENAME TO u; CREATE TABLE t (a int, b int)",
        "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b",
        "ALTER TABLE t ADD COLUMN n int",
        "ALTER VIEW inner_view RENAME TO other",
        "CREATE SCHEMA s; ALTER TABLE t SET SCHEMA s",
        "SET search_path = sys"
      })
  void aViewComesBackWithTheSameRowsAfter(String change) {
    session.run(
        """
        CREATE TABLE t (a int, b int);
        INSERT INTO t VALUES (1, 2);
        CREATE VIEW inner_view AS TABLE t;
        CREATE VIEW v (first) AS WITH c AS (SELECT 7 AS n) SELECT t.*, n, x.b AS xb, (SELECT a FROM inner_view) AS i FROM t, c, public.t x
        """);
    session.run(change);
    String inner =
        session.value(
            "SELECT pg_get_viewdef(oid) FROM pg_class WHERE relname IN ('inner_view', 'other')");
    String statement = session.value("SHOW CREATE VIEW public.v");

    session.run("DROP VIEW public.v");
    session.run(statement);

    assertThat(session.rows(inner)).containsExactly("1|2");
    assertThat(session.rows("SELECT first, * FROM public.v")).containsExactly("1|1|2|7|2|1");
  }
}
