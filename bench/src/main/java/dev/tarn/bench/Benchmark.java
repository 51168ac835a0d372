package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** Some rows of the table. */
interface Benchmark {
  /** What selects it on the command line. */
  String name();

  /** Measures, and throws if Tarn's answer is wrong. */
  List<Finding> run(Workbench workbench) throws IOException, SQLException, InterruptedException;
}
