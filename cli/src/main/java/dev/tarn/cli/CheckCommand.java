package dev.tarn.cli;

import dev.tarn.cli.sql.Printable;
import dev.tarn.engine.CheckReport;
import dev.tarn.engine.Lake;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tarn check}. */
@Command(name = "check", description = "Verifies that a lake's metadata and files agree.")
final class CheckCommand implements Callable<Integer> {
  @Mixin LakeFlags lakeFlags = new LakeFlags();

  @Option(
      names = "--repair",
      description = "Writes lost or damaged metadata files anew, from the catalog's copies.")
  boolean repair;

  @Override
  public Integer call() {
    CheckReport report;
    try (Lake lake = lakeFlags.openExisting()) {
      report = lake.check(repair);
    }
    List<String> problems = report.problems();
    for (CheckReport.Finding finding : report.findings()) {
      System.err.println("ERROR: " + Printable.line(finding.problem()));
      finding
          .affected()
          .ifPresent(affected -> System.err.println("DETAIL: " + Printable.line(affected)));
      System.err.println("HINT: " + Printable.line(finding.remedy()));
    }
    report
        .repaired()
        .forEach(file -> System.out.println("Wrote " + Printable.line(file) + " anew."));
    if (report.misplaced() > 0) {
      System.err.printf(
          "NOTICE: the warehouse has moved, and other engines would look for the files of %s at its former place. OPTIMIZE writes a table's files anew.%n",
          count(report.misplaced(), "table"));
    }
    System.out.printf(
        "Checked %s and %s: %s.%n",
        count(report.tables(), "table"),
        count(report.files(), "file"),
        problems.isEmpty() ? "no problems" : count(problems.size(), "problem"));
    return problems.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
