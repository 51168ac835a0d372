package dev.tarn.engine.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** COPY with the server's files, and its place in transactions. */
class CopyFilesTest {
  @TempDir Path folder;
  private Lake lake;
  private CopyClient client;

  @BeforeEach
  void open() {
    lake = Lake.open(LakeOptions.in(folder.resolve("lake")));
    client = new CopyClient(lake);
  }

  @AfterEach
  void close() {
    client.close();
    lake.close();
  }

  private List<String> run(String sql) {
    return client.run(sql.replace("~", folder.toString()));
  }

  private void file(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  private void assertFails(String sql, ErrorCode code, String message) {
    assertThatThrownBy(() -> run(sql))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            TarnException.class, failure -> assertThat(failure.code()).isEqualTo(code));
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "tsv", "csv.gz", "json", "jsonl.zst", "parquet", "dump"})
  void whatIsWrittenLoadsAgain(String extension) {
    run(
        """
        CREATE TABLE t (id int, "Some Text" text, n numeric(30,20), ok boolean, at_ timestamptz, y bytea,
          j jsonb, l int[], s struct(a numeric(30,20), b text), m map(text, date));
        INSERT INTO t VALUES
          (1, E'a,"b"\\n\\tc', 0.12345678901234567891, true, '2026-01-31 10:00:00.25+02', '\\x00ff', '{"k": [1.10]}',
           ARRAY[1, NULL], {a: 0.12345678901234567891, b: '007'}, MAP {'k': DATE '2026-01-31'}),
          (2, '', NULL, false, NULL, NULL, '"s"', NULL, NULL, NULL);
        CREATE TABLE back AS SELECT * FROM t WITH NO DATA
        """);
    assertThat(run("COPY t TO '~/out." + extension + "'")).containsExactly("COPY 2");
    assertThat(run("COPY back FROM '~/out." + extension + "'")).containsExactly("COPY 2");
    assertThat(run("SELECT * FROM back ORDER BY id")).isEqualTo(run("SELECT * FROM t ORDER BY id"));
  }

  @Test
  void filesAreWrittenForOtherPrograms() {
    String query =
        "COPY (SELECT 1 AS id, true AS ok, 1.50 AS n, E'{\\n\"a\": 1}'::json AS j, NULL AS z) TO ";
    run(query + "'~/a.csv'; " + query + "'~/a.jsonl'");
    assertThat(folder.resolve("a.csv"))
        .hasContent("id,ok,n,j,z\n1,true,1.50,\"{\n\"\"a\"\": 1}\",\n");
    assertThat(folder.resolve("a.jsonl"))
        .hasContent("{\"id\":1,\"ok\":true,\"n\":1.50,\"j\":{ \"a\": 1},\"z\":null}\n");
  }

  @Test
  void aSumStaysExactInParquet() {
    run(
        "COPY (SELECT sum(x) AS total FROM (VALUES (9007199254740993), (2)) v(x)) TO '~/a.parquet'");
    assertThat(run("COPY t FROM '~/a.parquet' (create_table); SELECT * FROM t"))
        .containsExactly("9007199254740995");
  }

  @ParameterizedTest
  @ValueSource(strings = {"out.csv", "out.parquet"})
  void aFailedExportLeavesTheOldFile(String name) throws IOException {
    file(name, "old");
    assertFails(
        "COPY (SELECT 1 / (300000 - x) FROM generate_series(1, 300000) s(x)) TO '~/" + name + "'",
        ErrorCode.DIVISION_BY_ZERO,
        "zero");
    assertThat(folder.resolve(name)).hasContent("old");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("lake", name);
  }

  @Test
  void severalFilesAreOneCommitAndEachTakesItsOwnDefaults() throws IOException {
    file("1.csv", "ID;Note\n1;\n");
    file("2.csv", "id\n2\n3\n");
    run("CREATE TABLE t (id int, note text DEFAULT 'none', u uuid DEFAULT gen_random_uuid())");
    assertThat(run("COPY t FROM '~/*.csv'")).containsExactly("COPY 3");
    assertThat(run("SELECT id, note FROM t ORDER BY id"))
        .containsExactly("1|∅", "2|none", "3|none");
    assertThat(run("SELECT count(DISTINCT u) FROM t")).containsExactly("3");
    assertThat(run("SHOW HISTORY FOR t")).hasSize(2);
  }

  @Test
  void aLoadIsPartOfItsTransaction() throws IOException {
    file("a.csv", "id\n1\n");
    assertThat(
            run(
                "BEGIN; COPY t FROM '~/a.csv' (create_table); COPY t FROM '~/a.csv'; SELECT count(*) FROM t"))
        .containsExactly("2");
    run("ROLLBACK");
    assertFails("COPY t FROM '~/a.csv'", ErrorCode.UNDEFINED_TABLE, "\"t\"");
    assertFails(
        "BEGIN READ ONLY; COPY t FROM '~/a.csv' (create_table)", ErrorCode.READ_ONLY, "COPY FROM");
  }

  @Test
  void aSecondAttemptLeavesNothingOfTheFirst() throws IOException {
    file("a.csv", "id\n" + "1\n".repeat(200_000) + "007\n");
    run("COPY t FROM '~/a.csv' (create_table)");
    assertThat(run("SELECT id, count(*) FROM t GROUP BY id ORDER BY id"))
        .containsExactly("007|1", "1|200000");
    assertThat(client.notices()).containsExactly("made table t (id text)");
    assertThat(parquetFiles()).isOne();
  }

  private long parquetFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("lake"))) {
      return files.filter(file -> file.toString().endsWith(".parquet")).count();
    }
  }

  @Test
  void aBadRowLoadsNothingUnlessItIsSetAside() throws IOException {
    file("a.csv", "id,code\n1,ab\n2,abc\n,x\n");
    run("CREATE TABLE t (id int PRIMARY KEY, code varchar(2))");
    assertFails(
        "COPY t FROM '~/a.csv'",
        ErrorCode.STRING_TOO_LONG,
        "a.csv\", line 3, column \"code\": \"abc\"");
    assertThat(parquetFiles()).isZero();
    assertFails(
        "COPY t FROM '~/a.csv' (bad_rows '~/a.csv')",
        ErrorCode.INVALID_PARAMETER_VALUE,
        "being loaded");
    assertThat(run("COPY t FROM '~/a.csv' (bad_rows '~/bad.jsonl')")).containsExactly("COPY 1");
    assertThat(
            run(
                "COPY bad FROM '~/bad.jsonl' (create_table); SELECT line, \"column\" FROM bad ORDER BY line"))
        .containsExactly("3|code", "4|id");
    assertThat(Files.readString(folder.resolve("bad.jsonl")))
        .containsSubsequence("\"line\":3", "\"line\":4");
    assertThat(run("COPY t FROM '~/a.csv' (format csv, header, on_error ignore)"))
        .containsExactly("COPY 1");
  }

  @Test
  void postgresOptionsGoByPositionAndSaySo() throws IOException {
    file("a.csv", "b,a\n1,2\n");
    assertThat(
            run(
                "CREATE TABLE t (a int, b int); COPY t FROM '~/a.csv' (format csv, header); COPY t FROM '~/a.csv'; SELECT * FROM t ORDER BY a"))
        .containsExactly("1|2", "2|1");
    assertThat(client.notices()).singleElement().asString().contains("by position");
  }

  @Test
  void timesWithoutAZoneAreTheSessions() throws IOException {
    file("a.csv", "seen\n31.01.2026 10:00\n");
    run("CREATE TABLE t (seen timestamptz); SET TimeZone = 'Europe/Berlin'; COPY t FROM '~/a.csv'");
    assertThat(run("SET TimeZone = 'UTC'; SELECT * FROM t"))
        .containsExactly("2026-01-31 09:00:00+00");
  }

  @Test
  void theLakesFolderIsOutOfReach() throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("lake"));
    Files.createSymbolicLink(folder.resolve("db.csv"), folder.resolve("lake/metadata.db"));
    file("a.csv", "s\nx\n");
    run("CREATE TABLE t (s text)");
    for (String path :
        List.of("lake/metadata.db", "link/metadata.db", "db.csv", "lake/warehouse/../new.csv")) {
      for (String sql :
          List.of(
              "COPY t FROM '~/%s'",
              "COPY t TO '~/%s'", "COPY t FROM '~/a.csv' (bad_rows '~/%s')")) {
        assertFails(
            sql.replace("%s", path), ErrorCode.INSUFFICIENT_PRIVILEGE, "inside the lake's folder");
      }
    }
    assertFails(
        "COPY t FROM '~/*/*.db'", ErrorCode.INSUFFICIENT_PRIVILEGE, "inside the lake's folder");
  }

  @Test
  void whatCannotBeDoneIsSaid() {
    run("CREATE TABLE t (s text); CREATE VIEW v AS SELECT * FROM t");
    assertFails("COPY t FROM PROGRAM 'ls'", ErrorCode.NOT_SUPPORTED, "PROGRAM");
    assertFails("COPY t FROM STDIN WHERE s = ''", ErrorCode.NOT_SUPPORTED, "WHERE");
    assertFails(
        "COPY t FROM 'ftp://me:secret@host/a.csv'", ErrorCode.NOT_SUPPORTED, "ftp:// is not");
    assertFails("COPY t FROM '~/gone.csv'", ErrorCode.MISSING_FILE, "gone.csv");
    assertFails("COPY t FROM '~'", ErrorCode.WRONG_OBJECT_TYPE, "is a folder");
    assertFails("COPY v FROM STDIN", ErrorCode.WRONG_OBJECT_TYPE, "\"v\"");
    assertFails("COPY t (nope) FROM STDIN", ErrorCode.UNDEFINED_COLUMN, "nope");
    assertFails("COPY t TO '~/gone/a.csv'", ErrorCode.MISSING_FILE, "folder does not exist");
    assertFails("COPY t TO '~/a.xlsx'", ErrorCode.NOT_SUPPORTED, "Excel");
    assertFails("COPY t TO '~/a.json' (delimiter ';')", ErrorCode.SYNTAX_ERROR, "delimiter");
    assertFails(
        "COPY (SELECT '€') TO STDOUT (encoding 'latin1')", ErrorCode.UNTRANSLATABLE_CHARACTER, "€");
  }
}
