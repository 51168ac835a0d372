package dev.tarn.cli;

import dev.tarn.common.Periods;
import dev.tarn.engine.BackupReport;
import dev.tarn.engine.Lake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tarn backup}. */
@Command(name = "backup", description = "Copies a lake's metadata, also while a server runs.")
final class BackupCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "Where the copy goes. Default: into the warehouse")
  @Nullable Path file;

  @Option(
      names = "--keep",
      paramLabel = "PERIOD",
      description =
          "For how long clean-up spares the tables' files that a copy in FILE needs. Default: 7 days")
  String keep = "7 days";

  @Mixin LakeFlags lakeFlags = new LakeFlags();

  @Override
  public Integer call() {
    Duration life = Periods.parse("--keep", keep);
    try (Lake lake = lakeFlags.openExisting()) {
      BackupReport backup = lake.backUp(Optional.ofNullable(file), life);
      System.out.printf(
          Locale.ROOT,
          "Backed up the metadata up to commit %d to %s (%,d bytes).%n",
          backup.commit(),
          backup.location(),
          backup.bytes());
      if (file != null) {
        System.out.printf(
            "The warehouse keeps the files that it needs until %s.%n",
            backup.keptUntil().truncatedTo(ChronoUnit.SECONDS));
      }
      Path key = lake.resources().keys().masterKeyFile();
      if (Files.exists(key)) {
        System.out.printf("It does not hold the master key. Keep a copy of %s elsewhere.%n", key);
      }
    }
    return ExitCode.OK;
  }
}
