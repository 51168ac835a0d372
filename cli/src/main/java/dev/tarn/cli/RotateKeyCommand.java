package dev.tarn.cli;

import dev.tarn.engine.Lake;
import dev.tarn.engine.keys.Keys;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

/** {@code tarn rotate-key}. */
@Command(
    name = "rotate-key",
    description =
        "Replaces the master key: with the one in its file's name plus .new, or else with a random one.")
final class RotateKeyCommand implements Callable<Integer> {
  @Mixin LakeFlags lakeFlags = new LakeFlags();

  @Override
  public Integer call() {
    try (Lake lake = lakeFlags.openExisting()) {
      Keys keys = lake.resources().keys();
      Optional<Path> former = keys.rotate();
      System.out.printf(
          "The new master key is in %s. Back it up. Every node needs it at its next start.%n",
          keys.masterKeyFile());
      former.ifPresent(
          file ->
              System.out.printf(
                  "The former key is in %s. Only older backups of the metadata need it.%n", file));
    }
    return ExitCode.OK;
  }
}
