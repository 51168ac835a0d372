package dev.tarn.engine.lineage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expectations were read off the text of each query. */
class TpchLineageTest {
  @TempDir static Path folder;
  private static Lake lake;
  private static TestSession admin;

  @BeforeAll
  static void open() {
    lake = Lake.open(LakeOptions.in(folder));
    admin = new TestSession(lake);
    for (TpchTable<?> table : TpchTable.getTables()) {
      admin.run(
          table.getColumns().stream()
              .map(TpchLineageTest::definition)
              .collect(joining(", ", "CREATE TABLE " + table.getTableName() + " (", ")")));
    }
  }

  @AfterAll
  static void close() {
    admin.close();
    lake.close();
  }

  private static String definition(TpchColumn<?> column) {
    return column.getColumnName()
        + switch (column.getType().getBase()) {
          case IDENTIFIER, INTEGER -> " bigint";
          case DATE -> " date";
          case DOUBLE -> " numeric(15, 2)";
          case VARCHAR -> " text";
        };
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          1 ; lineitem ; l_returnflag, l_linestatus, l_quantity, l_extendedprice, l_discount l_extendedprice, l_discount l_extendedprice l_tax, l_quantity, l_extendedprice, l_discount, -
          2 ; nation part partsupp region supplier ; s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
          3 ; customer lineitem orders ; l_orderkey, l_discount l_extendedprice, o_orderdate, o_shippriority
          4 ; lineitem orders ; o_orderpriority, -
          5 ; customer lineitem nation orders region supplier ; n_name, l_discount l_extendedprice
          6 ; lineitem ; l_discount l_extendedprice
          7 ; customer lineitem nation orders supplier ; n_name, n_name, l_shipdate, l_discount l_extendedprice
          8 ; customer lineitem nation orders part region supplier ; o_orderdate, l_discount l_extendedprice n_name
          9 ; lineitem nation orders part partsupp supplier ; n_name, o_orderdate, l_discount l_extendedprice l_quantity ps_supplycost
          10; customer lineitem nation orders ; c_custkey, c_name, l_discount l_extendedprice, c_acctbal, n_name, c_address, c_phone, c_comment
          11; nation partsupp supplier ; ps_partkey, ps_availqty ps_supplycost
          12; lineitem orders ; l_shipmode, o_orderpriority, o_orderpriority
          13; customer orders ; o_orderkey, -
          14; lineitem part ; l_discount l_extendedprice p_type
          15; lineitem supplier ; s_suppkey, s_name, s_address, s_phone, l_discount l_extendedprice
          16; part partsupp supplier ; p_brand, p_type, p_size, ps_suppkey
          17; lineitem part ; l_extendedprice
          18; customer lineitem orders ; c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, l_quantity
          19; lineitem part ; l_discount l_extendedprice
          20; lineitem nation part partsupp supplier ; s_name, s_address
          21; lineitem nation orders supplier ; s_name, -
          22; customer orders ; c_phone, -, c_acctbal
          """)
  void aTableMadeOfAQueryKnowsItsSources(int number, String tables, String columns)
      throws IOException {
    List<String> statements = statements(number);
    statements.subList(0, statements.size() - 1).forEach(admin::run);
    admin.run("CREATE TABLE q" + number + " AS " + statements.get(statements.size() - 1));

    assertThat(
            admin.value(
                "SELECT string_agg(source_table, ' ' ORDER BY source_table) FROM sys.lineage WHERE kind = 'table' AND table_name = 'q"
                    + number
                    + "'"))
        .isEqualTo(tables);
    assertThat(
            admin.rows(
                """
                SELECT coalesce(string_agg(source_column, ' ' ORDER BY source_column), '-')
                FROM information_schema.columns c LEFT JOIN sys.lineage l USING (table_name, column_name)
                WHERE table_name = 'q%d' GROUP BY ordinal_position ORDER BY ordinal_position
                """
                    .formatted(number)))
        .containsExactly(columns.split(", ", -1));
  }

  private static List<String> statements(int number) throws IOException {
    try (InputStream file = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return List.of(
          new String(file.readAllBytes(), UTF_8).replaceAll("(?m)^--.*", "").strip().split(";"));
    }
  }
}
