package dev.tarn.cli;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import java.nio.file.Path;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags with which a command finds its lake. */
final class LakeFlags {
  @Option(names = "--lake", paramLabel = "DIR", description = "The lake's folder. Default: ./lake")
  Path directory = Path.of("lake");

  @Mixin EngineFlags engine = new EngineFlags();

  /** Opens the lake. If it is missing, makes it and says so. */
  Lake open() {
    LakeOptions options = engine.options(directory);
    boolean existed = Lake.exists(options);
    Lake lake = Lake.open(options);
    if (!existed) {
      System.err.println("Made a new lake in " + options.directory() + ".");
    }
    return lake;
  }

  Lake openExisting() {
    LakeOptions options = engine.options(directory);
    if (!Lake.exists(options)) {
      throw new TarnException(ErrorCode.MISSING_FILE, "there is no lake in %s", options.directory())
          .withHint("Name its folder with --lake.");
    }
    return Lake.open(options);
  }
}
