package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;

/** One row of the table. */
interface Benchmark {
  /** What selects it on the command line. */
  String name();

  /** Measures, and throws if Tarn's answer is wrong. */
  Finding run(Workbench workbench) throws IOException, SQLException;
}
