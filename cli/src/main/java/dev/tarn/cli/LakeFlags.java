package dev.tarn.cli;

import dev.tarn.cli.sql.Printable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.Pipelines;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags with which a command finds its lake. */
final class LakeFlags {
  @Option(names = "--lake", paramLabel = "DIR", description = "The lake's folder. Default: ./lake")
  Path directory = Path.of("lake");

  @Option(
      names = "--metadata",
      paramLabel = "URL",
      description =
          "Keeps the metadata in PostgreSQL, at postgresql://user@host/database. Default: in the lake's folder")
  @Nullable String metadata;

  @Option(
      names = "--warehouse",
      paramLabel = "URL",
      description =
          "Keeps the tables at an s3://, gs:// or abfss:// URL, or in another folder. Default: in the lake's folder")
  @Nullable String warehouse;

  @Option(
      names = "--master-key-file",
      paramLabel = "FILE",
      description =
          "The key that protects stored credentials and keyed masks. Default: master.key in the lake's folder")
  @Nullable Path masterKeyFile;

  @Option(
      names = "--drivers",
      paramLabel = "DIR",
      description =
          "The jars of JDBC drivers, for catalogs of the kind jdbc. Default: drivers in the lake's folder")
  @Nullable Path drivers;

  @Mixin StorageFlags storage = new StorageFlags();
  @Mixin EngineFlags engine = new EngineFlags();

  /** Opens the lake. If it is missing, makes it and says so. */
  Lake open() {
    LakeOptions options = options();
    Lake lake = Lake.open(options, new Pipelines());
    if (lake.resources().isNew()) {
      System.err.println("Made a new lake in " + place(options) + ".");
    }
    return warned(lake);
  }

  Lake openExisting() {
    LakeOptions options = options();
    if (!Lake.exists(options)) {
      throw new TarnException(ErrorCode.MISSING_FILE, "there is no lake in %s", place(options))
          .withHint("Name its folder with --lake, or its stores with --metadata and --warehouse.");
    }
    return warned(Lake.open(options, new Pipelines()));
  }

  private static Lake warned(Lake lake) {
    lake.suspensions()
        .forEach(suspension -> System.err.println("WARNING: " + Printable.line(suspension)));
    return lake;
  }

  LakeOptions options() {
    return engine
        .options(directory)
        .withStores(
            Optional.ofNullable(metadata), Optional.ofNullable(warehouse), storage.options())
        .withMasterKeyFile(Optional.ofNullable(masterKeyFile))
        .withDrivers(Optional.ofNullable(drivers));
  }

  private static String place(LakeOptions options) {
    return options.warehouse().orElse(options.directory().toString());
  }
}
