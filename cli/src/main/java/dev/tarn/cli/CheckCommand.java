package dev.tarn.cli;

import dev.tarn.cli.sql.Printable;
import dev.tarn.engine.CheckReport;
import dev.tarn.engine.Lake;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** {@code tarn check}. */
@Command(name = "check", description = "Verifies that a lake's metadata and files agree.")
final class CheckCommand implements Callable<Integer> {
  @Mixin LakeFlags lakeFlags = new LakeFlags();

  @Override
  public Integer call() {
    CheckReport report;
    try (Lake lake = lakeFlags.openExisting()) {
      report = lake.check();
    }
    List<String> problems = report.problems();
    problems.forEach(problem -> System.err.println("ERROR: " + Printable.line(problem)));
    System.out.printf(
        "Checked %s and %s: %s.%n",
        count(report.tables(), "table"),
        count(report.files(), "file"),
        problems.isEmpty() ? "no problems" : count(problems.size(), "problem"));
    return problems.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
