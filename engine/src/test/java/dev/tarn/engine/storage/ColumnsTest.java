package dev.tarn.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a query reaches a column, a cold cache gives the answer that local files give. */
class ColumnsTest {
  @TempDir static Path folder;
  private static Lake local;
  private static Lake remote;

  @BeforeAll
  static void load() {
    remote = Lake.open(Buckets.lakeIn(folder.resolve("remote")));
    local = Lake.open(LakeOptions.in(folder.resolve("local")));
    for (Lake lake : List.of(local, remote)) {
      try (TestSession sql = new TestSession(lake)) {
        sql.run(
            """
            CREATE TABLE t (id int PRIMARY KEY, k text, n bigint, "c0.x" text, s struct(x int, y text), l int[]) WITH (format_version = 3);
            INSERT INTO t SELECT i, 'k' || i % 7, i * 7919::bigint % 10007, md5(i::text), {'x': i % 5, 'y': md5('y' || i)}, ARRAY[i, i % 3]
              FROM generate_series(1, 20000) g(i);
            CREATE TABLE u AS SELECT id * 2 AS id, k, md5(k || id) AS note FROM t;
            INSERT INTO u SELECT -id, 'late', note FROM u LIMIT 50;
            DELETE FROM t WHERE id % 1000 = 0;
            ALTER TABLE u ADD extra int;
            CREATE VIEW v AS SELECT * FROM t JOIN u USING (id, k)
            """);
      }
    }
  }

  @AfterAll
  static void close() {
    Stream.of(local, remote).filter(Objects::nonNull).forEach(Lake::close);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM t WHERE k = 'k1' AND n = 7919",
        "SELECT count(*) FROM t WHERE k = 'absent'",
        "SELECT count(*), count(n) FROM t",
        "SELECT max(\"c0.x\") FROM t",
        "SELECT s.x, max(l[2]) FROM t GROUP BY 1",
        "SELECT t FROM t WHERE id < 4",
        "SELECT row_to_json(u) FROM u WHERE id = 4",
        "SELECT b FROM t x(a, b) WHERE a = 5",
        "SELECT count(*) FROM t NATURAL JOIN u",
        "SELECT count(*) FROM (SELECT DISTINCT * FROM u) d",
        "SELECT count(*) FROM (SELECT id, k FROM t EXCEPT SELECT id, k FROM u) d",
        "SELECT max(k) FROM (SELECT id, k FROM t UNION ALL SELECT id, note FROM u) d",
        "SELECT DISTINCT ON (k) id FROM t ORDER BY k, n, id",
        "SELECT id FROM t ORDER BY s.y LIMIT 3",
        "SELECT max(r) FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY n) r FROM t) w",
        "SELECT max(note) FROM v WHERE n < 100",
        "WITH w AS MATERIALIZED (SELECT * FROM t) SELECT max(a.k) FROM w a JOIN w b ON a.id = b.n",
        "WITH unread AS (SELECT * FROM u) SELECT min(n) FROM t",
        "WITH RECURSIVE r AS (SELECT id, n FROM t WHERE id = 1 UNION SELECT t.id, t.n FROM t JOIN r ON t.id = r.n % 50) SELECT id FROM r",
        "SELECT (SELECT max(note) FROM u WHERE u.id = t.n) FROM t WHERE id < 5",
        "SELECT e FROM t, LATERAL unnest(l) x(e) WHERE id = 8",
        "SELECT count(*) FROM (SELECT unnest(l) FROM t LIMIT 30000) x",
        "SELECT count(*) FROM (SELECT * FROM u LIMIT 20010) x",
        "SELECT count(*) FROM t WHERE n NOT IN (SELECT id FROM u)",
        "SELECT k, count(*) FILTER (WHERE s.x = 1) FROM t GROUP BY ROLLUP (k)",
        "SELECT max(COLUMNS('id|note')) FROM u",
        "PIVOT (SELECT k, n, s.x AS x FROM t) ON x USING sum(n)",
        "UPDATE t SET n = 0 WHERE id = 9; SELECT * FROM t WHERE id = 9",
        "DELETE FROM t USING u WHERE t.n = u.id AND t.id < 9 RETURNING s, note",
        "INSERT INTO t (id, n) VALUES (3, 1) ON CONFLICT (id) DO UPDATE SET n = t.n + excluded.n RETURNING *",
        "MERGE INTO t USING u ON t.id = u.id WHEN MATCHED AND t.n < 9 THEN UPDATE SET k = u.note WHEN MATCHED AND t.id > 99 THEN DELETE; SELECT * FROM t WHERE id < 99 OR n < 9",
        "ALTER TABLE u ADD filled int DEFAULT 4; SELECT max(note), sum(filled) FROM u"
      })
  void theAnswerIsTheSame(String statements) {
    Buckets.clearCache(remote);
    assertThat(answer(remote, statements)).isNotEmpty().isEqualTo(answer(local, statements));
  }

  private static List<String> answer(Lake lake, String statements) {
    try (TestSession sql = new TestSession(lake)) {
      return sql.rows("BEGIN; " + statements).stream().sorted().toList();
    }
  }
}
