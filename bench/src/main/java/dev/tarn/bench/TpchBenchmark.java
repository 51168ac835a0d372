package dev.tarn.bench;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Analytic queries through the whole stack, against the engine alone on the same files. */
final class TpchBenchmark implements Benchmark {
  static final Race RACE = new Race(2, 3);

  @Override
  public String name() {
    return "tpch";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    try (TarnServer server = TarnServer.start(workbench.tarn("lake"));
        Database duck = Database.bareDuck()) {
      server.database().execute(loading(workbench));
      for (TpchTable<?> table : TpchTable.getTables()) {
        String name = table.getTableName();
        duck.execute("CREATE VIEW " + name + " AS FROM " + server.scanOf(name, ""));
      }
      Race.Medians total = race(server.database(), duck);
      return List.of(
          Finding.of(
              title(workbench) + ", 22 queries over the wire",
              total,
              "DuckDB on the same files",
              1.25,
              "The sum over the queries of the "
                  + RACE.method()
                  + ". Tarn answers pgJDBC; DuckDB runs in the client's process, on Tarn's Parquet files. Every answer is compared."));
    }
  }

  static String title(Workbench workbench) {
    return "TPC-H SF" + BigDecimal.valueOf(workbench.scale()).stripTrailingZeros().toPlainString();
  }

  /** The statements that make the tables and fill them. */
  static String loading(Workbench workbench) throws IOException, SQLException {
    StringJoiner script = new StringJoiner(";");
    for (TpchTable<?> table : TpchTable.getTables()) {
      String name = table.getTableName();
      Path file = TpchData.parquet(workbench, table);
      script.add("CREATE TABLE " + name + " (" + TpchData.columns(table) + ")");
      script.add("COPY " + name + " FROM " + Workbench.literal(file) + " WITH (format parquet)");
    }
    return script.toString();
  }

  /** The sums of the queries' medians. */
  static Race.Medians race(Database tarn, Database peer) throws IOException, SQLException {
    return each(tarn, peer).stream().reduce(Race.Medians::plus).orElseThrow();
  }

  static List<Race.Medians> each(Database tarn, Database peer) throws IOException, SQLException {
    List<Race.Medians> queries = new ArrayList<>();
    for (int number = 1; number <= TpchData.QUERIES; number++) {
      List<String> statements = TpchData.statements(number);
      for (String preparation : statements.subList(0, statements.size() - 1)) {
        tarn.execute(preparation);
        peer.execute(preparation);
      }
      queries.add(race(RACE, statements.get(statements.size() - 1), "query " + number, tarn, peer));
    }
    return queries;
  }

  static Race.Medians race(Race race, String query, String name, Database tarn, Database peer)
      throws IOException, SQLException {
    List<Answer> ours = new ArrayList<>();
    List<Answer> theirs = new ArrayList<>();
    Race.Medians medians =
        race.run(
            () -> Race.time(() -> ours.add(tarn.query(query))),
            () -> Race.time(() -> theirs.add(peer.query(query))));
    ours.forEach(answer -> answer.requireSameAs(theirs.get(0), name));
    System.err.println(
        "  "
            + name
            + ": "
            + Finding.time(medians.tarn())
            + " against "
            + Finding.time(medians.peer()));
    return medians;
  }
}
