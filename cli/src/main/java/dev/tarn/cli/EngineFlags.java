package dev.tarn.cli;

import dev.tarn.engine.LakeOptions;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags that say how much of the machine the engine may use. */
final class EngineFlags {
  @Option(
      names = "--memory-limit",
      paramLabel = "SIZE",
      converter = Size.class,
      description = "The engine's memory, such as 2GB. Default: most of the machine's")
  @Nullable String memoryLimit;

  @Option(
      names = "--threads",
      paramLabel = "N",
      converter = WholeNumbers.Threads.class,
      description = "The engine's threads. Default: one for each core")
  @Nullable Integer threads;

  LakeOptions options(Path directory) {
    return LakeOptions.in(directory.toAbsolutePath().normalize())
        .withEngine(
            Optional.ofNullable(memoryLimit),
            threads == null ? OptionalInt.empty() : OptionalInt.of(threads));
  }

  static final class Size implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
      if (!text.matches("(?i)(?=.*[1-9])\\d{1,9}(\\.\\d+)? ?[KMGT](i?B)?")) {
        throw new TypeConversionException("'" + text + "' is not a size such as 512MB or 2GiB");
      }
      return text;
    }
  }
}
