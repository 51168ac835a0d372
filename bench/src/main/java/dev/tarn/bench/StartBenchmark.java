package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** The shortest command, from the launcher's start to the process's end. */
final class StartBenchmark implements Benchmark {
  private static final Race RACE = new Race(2, 11);

  @Override
  public String name() {
    return "start";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    TarnProgram tarn = workbench.tarn("lake");
    tarn.run("sql", "-c", "CREATE TABLE t AS SELECT 1 AS id");
    Race.Medians medians =
        RACE.run(
            () -> Race.time(() -> selectOne(tarn)),
            () -> Race.time(() -> Processes.runBareDuck("SELECT 1")));
    return List.of(
        Finding.of(
            "`tarn sql -c 'SELECT 1'` on an existing lake",
            medians,
            "a bare JVM with DuckDB's driver",
            2,
            "Whole processes, the launcher included; " + RACE.method() + "."));
  }

  private static void selectOne(TarnProgram tarn) throws IOException {
    String printed = tarn.run("sql", "-c", "SELECT 1");
    if (printed.lines().noneMatch(line -> line.strip().equals("1"))) {
      throw new IllegalStateException("SELECT 1 gave " + printed);
    }
  }
}
