package dev.tarn.duck.plan;

import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionBuilder;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;

/**
 * Plans a query over stand-ins for its tables, which have columns and a size but no rows and no
 * statistics. DuckDB joins secure views in the order written, so this is how they get a better one.
 */
public final class StandIns {
  private static final String FUNCTION = "tarn_scan";

  /** A call as DuckDB writes it back. Quoted text cannot match, since its quotes are doubled. */
  private static final Pattern CALL =
      Pattern.compile(
          "\"system\"\\.main\\."
              + FUNCTION
              + "\\(\\s*CAST\\(\\s*'(\\w+);[^']*'\\s+AS VARCHAR\\s*\\)\\s*\\)");

  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+), ?(\\d+)\\)");

  /** The types that a Java function can declare, by their SQL. Any other is cast from text. */
  private static final Set<String> PLAIN =
      Set.of(
          "BOOLEAN",
          "SMALLINT",
          "INTEGER",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DATE",
          "TIMESTAMP",
          "VARCHAR");

  private final Duck duck;
  private final List<Planner.Relation> relations;
  private final ToLongFunction<String> rows;

  /**
   * Prepares to plan on {@code duck}.
   *
   * @param relations each after those that it reads. One without SQL gets a stand-in.
   * @param rows how many a relation is taken to have
   */
  public StandIns(Duck duck, List<Planner.Relation> relations, ToLongFunction<String> rows) {
    this.duck = duck;
    this.relations = relations;
    this.rows = rows;
  }

  public static void registerOn(Duck duck) {
    duck.register(
        connection -> {
          try (DuckDBTableFunctionBuilder function = DuckDBFunctions.tableFunction()) {
            function
                .withName(FUNCTION)
                .withParameter(String.class)
                .withFunction(new NoRows())
                .register(connection);
          }
        });
  }

  /**
   * The query with its joins in a good order, over the relations themselves. It is absent if DuckDB
   * cannot write the plan as SQL.
   */
  public Optional<String> reordered(String sql, ZoneId zone, Cancellation cancellation) {
    try {
      String planned = explain("EXPLAIN (SQL) " + sql, zone, cancellation);
      return Optional.of(CALL.matcher(planned).replaceAll("temp.main.$1"));
    } catch (TarnException unplannable) {
      // If the query itself is at fault, running it will say so.
      cancellation.check();
      return Optional.empty();
    }
  }

  /** The text of a plan that tells nothing of any table's rows. */
  public String plan(String sql, ZoneId zone, Cancellation cancellation) {
    return explain("EXPLAIN " + sql, zone, cancellation);
  }

  private String explain(String statement, ZoneId zone, Cancellation cancellation) {
    try (DuckSession session = duck.session(cancellation)) {
      session.setTimeZone(zone);
      for (Planner.Relation relation : relations) {
        session.execute(
            "CREATE TEMP VIEW "
                + relation.name()
                + " AS "
                + relation.sql().orElseGet(() -> standIn(relation)));
      }
      return String.join("\n", session.list(statement, row -> row.getString(2)));
    }
  }

  private String standIn(Planner.Relation relation) {
    StringJoiner shape =
        new StringJoiner(";")
            .add(relation.name())
            .add(Long.toString(rows.applyAsLong(relation.name())));
    List<String> values = new ArrayList<>();
    for (Column column : relation.columns()) {
      String type = DuckTypes.sql(column.type());
      boolean declared = PLAIN.contains(type) || DECIMAL.matcher(type).matches();
      String value = "c" + values.size();
      shape.add(declared ? type : "VARCHAR");
      values.add(
          (declared ? value : "CAST(" + value + " AS " + type + ")")
              + " AS "
              + Quoting.identifier(column.name()));
    }
    return "SELECT "
        + String.join(", ", values)
        + " FROM "
        + FUNCTION
        + "("
        + Quoting.literal(shape.toString())
        + ")";
  }

  /** Its argument is a name, a number of rows and the columns' types, with semicolons between. */
  private static final class NoRows implements DuckDBTableFunction<Boolean, Boolean, Boolean> {
    @Override
    public Boolean bind(DuckDBTableFunctionBindInfo call) throws SQLException {
      String[] shape = call.getParameter(0).getString().split(";", -1);
      for (int i = 2; i < shape.length; i++) {
        Matcher decimal = DECIMAL.matcher(shape[i]);
        try (DuckDBLogicalType type =
            decimal.matches()
                ? DuckDBLogicalType.decimal(
                    Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)))
                : DuckDBLogicalType.of(DuckDBColumnType.valueOf(shape[i]))) {
          call.addResultColumn("c" + (i - 2), type);
        }
      }
      call.setCardinality(Math.max(1, Long.parseLong(shape[1])), false);
      return true;
    }

    @Override
    public Boolean init(DuckDBTableFunctionInitInfo call) {
      return true;
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo call, DuckDBDataChunkWriter output) {
      throw new IllegalStateException("a stand-in for a table was read");
    }
  }
}
