package dev.tarn.engine.dml;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.TypeParser;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Parameter;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.Wiring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the INSERT of constants to the general path. One lake's engine is closed, so whatever
 * succeeds there has skipped it. The other has no tails, so all goes through the engine into files.
 */
class ConstantRowsTest {
  private static final List<String> TYPES =
      List.of(
          "boolean",
          "smallint",
          "integer",
          "bigint",
          "real",
          "double precision",
          "numeric",
          "numeric(5,2)",
          "numeric(3,3)",
          "numeric(38,0)",
          "text",
          "varchar(5)",
          "bytea",
          "uuid",
          "json",
          "jsonb",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "int[]",
          "struct(a int)");

  /** Fewer rows than this are parsed by DuckDB, as a statement of one row is. */
  private static final int ROWS_AT_ONCE = 15;

  private static final Wiring STOPPED =
      Wiring.DIRECT.withClock(
          Clock.fixed(Instant.parse("2026-03-28T23:30:00.123456Z"), ZoneOffset.UTC));

  @TempDir Path folder;

  /** What is inserted into a column. */
  private record Cell(int id, String expression, List<Parameter> parameters) {}

  private Lake direct() {
    return Lake.open(LakeOptions.in(folder.resolve("direct")).withWiring(STOPPED));
  }

  private Lake general() {
    return Lake.open(LakeOptions.in(folder.resolve("general")).withWiring(STOPPED).withTailRows(0));
  }

  private static List<Cell> cells() throws IOException {
    List<Cell> cells = new ArrayList<>();
    for (String line : Files.readAllLines(Path.of("src/test/resources/constants.txt"))) {
      for (String written :
          line.startsWith("--") || line.isEmpty() ? new String[0] : line.split(" +\\| +", -1)) {
        String[] parameter = written.split(" <- ", 2);
        cells.add(
            parameter.length == 1
                ? new Cell(cells.size(), written, List.of())
                : new Cell(
                    cells.size(),
                    "$1",
                    List.of(
                        new Parameter(
                            TypeParser.parse(parameter[0]),
                            parameter[1].equals("NULL") ? null : parameter[1]))));
      }
    }
    return cells;
  }

  private static String create(int type) {
    return "CREATE TABLE t%d (id int, v %s) WITH (auto_maintenance = false)"
        .formatted(type, TYPES.get(type));
  }

  private static boolean succeeds(TestSession sql, String statement, List<Parameter> parameters) {
    try {
      sql.session().executeLast(Statement.split(statement).get(0), parameters);
      return true;
    } catch (TarnException failure) {
      return false;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "-05:30", "Europe/Berlin"})
  void whatSkipsTheEngineIsWhatTheEngineWouldStore(String zone) throws IOException {
    Map<Integer, List<Cell>> taken = new TreeMap<>();
    List<Cell> cells = cells();
    String setZone = "SET TIME ZONE '" + zone + "'";
    try (Lake lake = direct();
        TestSession sql = new TestSession(lake)) {
      for (int type = 0; type < TYPES.size(); type++) {
        if (zone.equals("UTC") || TYPES.get(type).matches("date|time.*")) {
          sql.run(create(type));
          taken.put(type, new ArrayList<>());
        }
      }
      sql.run(setZone);
      lake.resources().duck().close();
      taken.forEach(
          (type, some) ->
              cells.stream()
                  .filter(
                      cell ->
                          succeeds(
                              sql,
                              "INSERT INTO t%d VALUES (%d, %s)"
                                  .formatted(type, cell.id(), cell.expression()),
                              cell.parameters()))
                  .forEach(some::add));
    }
    try (Lake one = direct();
        Lake other = general();
        TestSession direct = new TestSession(one);
        TestSession general = new TestSession(other)) {
      general.run(setZone);
      direct.run(setZone);
      taken.forEach(
          (type, some) -> {
            general.run(create(type));
            for (int from = 0; from < some.size(); from += ROWS_AT_ONCE) {
              insert(general, type, some.subList(from, Math.min(from + ROWS_AT_ONCE, some.size())));
            }
            String all = "SELECT * FROM t" + type + " ORDER BY id";
            assertThat(direct.rows(all))
                .as(TYPES.get(type))
                .hasSameSizeAs(some)
                .isEqualTo(general.rows(all));
            boolean nested = TYPES.get(type).matches("int\\[]|struct.*");
            assertThat(direct.rows("SELECT v FROM t" + type + " WHERE v IS NOT NULL").size())
                .as("values of type %s that skipped the engine", TYPES.get(type))
                .isGreaterThanOrEqualTo(nested ? 0 : 4);
          });
    }
  }

  private static void insert(TestSession sql, int type, List<Cell> cells) {
    List<Parameter> parameters = new ArrayList<>();
    StringJoiner rows =
        new StringJoiner(", ", "WITH unused AS (SELECT 1) INSERT INTO t" + type + " VALUES ", "");
    for (Cell cell : cells) {
      parameters.addAll(cell.parameters());
      rows.add(
          "("
              + cell.id()
              + ", "
              + (cell.parameters().isEmpty() ? cell.expression() : "$" + parameters.size())
              + ")");
    }
    try {
      sql.session().executeLast(Statement.split(rows.toString()).get(0), parameters);
    } catch (TarnException failure) {
      throw new AssertionError(TYPES.get(type) + ": " + rows + " " + parameters, failure);
    }
  }

  private static final String[] SHAPES = {
    "CREATE USER ana",
    "CREATE VIEW v AS SELECT 1 AS a",
    "CREATE TAG old",
    """
    CREATE TABLE t (id int NOT NULL, n numeric(6,1) DEFAULT -1.25, s varchar(3) DEFAULT 'a''b', at timestamptz DEFAULT now(),
      local timestamp DEFAULT current_timestamp, day date DEFAULT current_date, j jsonb DEFAULT '{"b":1,"a":2}'::jsonb, tags text[])
    """,
    "CREATE TABLE d (a int DEFAULT 7, b text)",
    "CREATE TABLE p (a int) PARTITIONED BY (truncate(10, a))",
    "CREATE TABLE computed (a int, b int DEFAULT 1 + 1)",
    "GRANT INSERT ON d TO ana"
  };

  /** Each is made or refused without the engine. */
  private static final List<String> DIRECT =
      List.of(
          "INSERT INTO t VALUES (1)",
          "INSERT INTO t (s, id) VALUES ('x', 2), (DEFAULT, 3), (NULL, 4)",
          "INSERT INTO lake.public.t AS x (id, at, tags) VALUES (5, DEFAULT, NULL)",
          "INSERT INTO d DEFAULT VALUES",
          "INSERT INTO p VALUES (-2147483640), (NULL)",
          "INSERT INTO computed VALUES (1, 5)",
          "BEGIN; INSERT INTO d VALUES (1); SAVEPOINT s; INSERT INTO d VALUES (2); ROLLBACK TO s; COMMIT",
          "BEGIN; INSERT INTO d VALUES (3); ROLLBACK",
          "SET ROLE ana; INSERT INTO d VALUES (4); RESET ROLE",
          "SET ROLE ana; INSERT INTO t VALUES (6)",
          "USE TAG old; INSERT INTO v VALUES (1)",
          "CREATE TAG now; USE TAG now; INSERT INTO d VALUES (5)",
          "SET transaction_read_only = on; INSERT INTO d VALUES (6)",
          "INSERT INTO v VALUES (1)",
          "INSERT INTO missing VALUES (1)",
          "INSERT INTO sys.commits VALUES (1)",
          "INSERT INTO d (a, a) VALUES (1, 2)",
          "INSERT INTO d (c) VALUES (1)",
          "INSERT INTO d (a, b) VALUES (1)",
          "INSERT INTO d VALUES (1, 'a', 2)",
          "INSERT INTO d VALUES (1), (1, 'a')");

  /** Each is left to the engine, whole. */
  private static final List<String> LEFT =
      List.of(
          "INSERT INTO t DEFAULT VALUES",
          "INSERT INTO t VALUES (7), (NULL)",
          "INSERT INTO t (id, s) VALUES (8, 'a'), (9, 'long')",
          "INSERT INTO t (id, tags) VALUES (10, '{a}')",
          "INSERT INTO p VALUES (-2147483648)",
          "INSERT INTO computed VALUES (2)",
          "INSERT INTO d VALUES (8), (2 + 7)",
          "INSERT INTO d VALUES (10), (11) LIMIT 1",
          "INSERT INTO d VALUES (12) RETURNING a",
          "INSERT INTO d VALUES ((SELECT max(id) FROM t))");

  private static String outcome(Lake lake, String statements) {
    try (TestSession sql = new TestSession(lake)) {
      return sql.run(statements).toString();
    } catch (TarnException failure) {
      return failure.code() + " " + failure.getMessage();
    }
  }

  private static String generally(String statements) {
    return statements.replace("INSERT INTO", "WITH unused AS (SELECT 1) INSERT INTO");
  }

  @Test
  void listsDefaultsRightsAndFaultsAreThoseOfTheGeneralPath() {
    try (Lake general = general()) {
      try (Lake direct = direct()) {
        for (String statement : SHAPES) {
          assertThat(outcome(direct, statement))
              .startsWith("Answer")
              .isEqualTo(outcome(general, statement));
        }
        direct.resources().duck().close();
        DIRECT.forEach(
            sql ->
                assertThat(outcome(direct, sql))
                    .as(sql)
                    .isEqualTo(outcome(general, generally(sql))));
      }
      try (Lake direct = direct()) {
        LEFT.forEach(
            sql ->
                assertThat(outcome(direct, sql))
                    .as(sql)
                    .isEqualTo(outcome(general, generally(sql))));
        for (String table : List.of("t", "d", "p", "computed")) {
          String all = "SELECT * FROM " + table + " ORDER BY 1";
          assertThat(outcome(direct, all)).startsWith("Answer").isEqualTo(outcome(general, all));
        }
      }
    }
  }

  @Test
  void eachRowGetsARandomUuidOfItsOwn() {
    try (Lake lake = direct();
        TestSession sql = new TestSession(lake)) {
      sql.run("CREATE TABLE t (n int, id uuid DEFAULT gen_random_uuid())");
      lake.resources().duck().close();
      sql.run("INSERT INTO t VALUES (1, DEFAULT), (2, DEFAULT), (3, gen_random_uuid())");
      sql.run("INSERT INTO t VALUES (4), (5)");
    }
    try (Lake lake = direct();
        TestSession sql = new TestSession(lake)) {
      assertThat(sql.value("SELECT count(DISTINCT id) FROM t WHERE uuid_extract_version(id) = 4"))
          .isEqualTo("5");
    }
  }

  @Test
  void parametersAreDescribedAsTheGeneralPathDoes() {
    try (Lake direct = direct();
        Lake general = general();
        TestSession one = new TestSession(direct);
        TestSession other = new TestSession(general)) {
      String columns =
          IntStream.range(0, TYPES.size())
              .mapToObj(i -> "c" + i + " " + TYPES.get(i))
              .collect(joining(", "));
      String all =
          IntStream.rangeClosed(1, TYPES.size()).mapToObj(i -> "$" + i).collect(joining(", "));
      List.of(one, other).forEach(sql -> sql.run("CREATE TABLE t (" + columns + ")"));
      direct.resources().duck().close();
      for (String insert :
          List.of(
              "INSERT INTO t VALUES (" + all + ")",
              "INSERT INTO t (c3, c6, c10, c19) VALUES ($3::int, CAST($1 AS numeric(4,1)), ($5::varchar(2)), $2::date)")) {
        for (List<SqlType> declared :
            List.of(
                List.<SqlType>of(),
                List.<SqlType>of(Simple.UNKNOWN, Simple.UNKNOWN, Simple.BIGINT))) {
          assertThat(one.session().describe(Statement.split(insert).get(0), declared))
              .as(insert)
              .isEqualTo(
                  other.session().describe(Statement.split(generally(insert)).get(0), declared));
        }
      }
    }
  }
}
