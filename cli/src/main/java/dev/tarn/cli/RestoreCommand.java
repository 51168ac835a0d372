package dev.tarn.cli;

import static java.util.Objects.requireNonNull;

import dev.tarn.cli.sql.Printable;
import dev.tarn.common.Quoting;
import dev.tarn.engine.recovery.AdoptTables;
import dev.tarn.engine.recovery.RestoreOptions;
import dev.tarn.engine.recovery.RestoreOptions.Leave;
import dev.tarn.engine.recovery.RestoreReport;
import dev.tarn.pipeline.Pipelines;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tarn restore}. */
@Command(
    name = "restore",
    description =
        "Makes a lake's metadata anew from a backup, in SQLite or with --metadata in PostgreSQL.")
final class RestoreCommand implements Callable<Integer> {
  private static final int MOST_LISTED = 50;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "A backup's path or URL. Default: the newest in the warehouse")
  @Nullable String file;

  @Option(names = "--replace", description = "Overwrites the lake that the database holds.")
  boolean replace;

  @Option(
      names = "--adopt",
      description = "Also takes in the tables' files that are newer than the backup.")
  boolean adopt;

  @Option(
      names = "--without-backup",
      description = "Rebuilds the tables from the warehouse, as it does if that has no backup.")
  boolean withoutBackup;

  @Option(
      names = "--forget-key",
      description =
          "Goes on without the master key. Stored credentials must then be entered again.")
  boolean forgetKey;

  @Option(names = "--expired", description = "Takes a backup whose files clean-up no longer keeps.")
  boolean expired;

  @Mixin LakeFlags lakeFlags = new LakeFlags();

  @Spec @Nullable CommandSpec spec;

  @Override
  public Integer call() {
    if (withoutBackup && file != null) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(), "--without-backup takes no FILE");
    }
    Set<Leave> leaves =
        Map.of(
                Leave.REPLACE,
                replace,
                Leave.WITHOUT_BACKUP,
                withoutBackup,
                Leave.FORGET_KEY,
                forgetKey,
                Leave.EXPIRED,
                expired)
            .entrySet()
            .stream()
            .filter(Map.Entry::getValue)
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    RestoreReport report =
        RestoreReport.of(
            lakeFlags.options(),
            new RestoreOptions(Optional.ofNullable(file), leaves),
            adopt,
            new Pipelines());
    report
        .backup()
        .ifPresentOrElse(backup -> tellRestored(report, backup), () -> tellRebuilt(report));
    report
        .replaced()
        .ifPresent(
            old ->
                System.out.printf(
                    "The database that was there is now %s. Delete it once all is well.%n", old));
    System.out.println(
        "Clean-up and pipelines are suspended, so that newer files survive. When the lake is as it should be, run ALTER SYSTEM RESUME.");
    return ExitCode.OK;
  }

  private void tellRestored(RestoreReport report, RestoreReport.From backup) {
    System.out.printf(
        Locale.ROOT,
        "Restored the lake up to commit %d, as it was at %s, into %s.%n",
        backup.commit(),
        backup.time().truncatedTo(ChronoUnit.SECONDS),
        report.database());
    if (report.newer().isEmpty()) {
      System.out.println("No table has newer metadata in the warehouse.");
      return;
    }
    System.out.printf(
        "The warehouse has newer metadata of %s:%n",
        CheckCommand.count(report.newer().size(), "table"));
    list(report.newer(), adopt ? "adopted" : "can be adopted");
    if (!adopt) {
      System.out.println(
          "ADOPT TABLES takes it in. Rules that were made after the backup are not in those files.");
    }
  }

  private static void tellRebuilt(RestoreReport report) {
    System.out.printf(
        "Rebuilt %s from the warehouse's metadata files, without a backup, into %s:%n",
        CheckCommand.count(
            report.newer().stream().filter(AdoptTables.Line::adopted).count(), "table"),
        report.database());
    list(report.newer(), "rebuilt");
    System.out.println(
"""
Lost are: small changes that had not been flushed; branches, tags and past commits; views; users, grants, \
policies, masks and shares; secrets, catalogs and pipelines; and the logs.
A table has the name that it had when it was last written, and one that was dropped lately is back.""");
  }

  private static void list(List<AdoptTables.Line> lines, String verb) {
    lines.stream()
        .sorted(Comparator.comparing(AdoptTables.Line::adopted))
        .limit(MOST_LISTED)
        .forEach(
            line ->
                System.out.println(
                    Printable.line(
                        "  %s.%s: %s (%s)"
                            .formatted(
                                Quoting.identifierIfNeeded(line.schema()),
                                Quoting.identifierIfNeeded(line.table()),
                                line.adopted() ? verb : "left",
                                line.detail()))));
    if (lines.size() > MOST_LISTED) {
      System.out.printf("  and %d more%n", lines.size() - MOST_LISTED);
    }
  }
}
