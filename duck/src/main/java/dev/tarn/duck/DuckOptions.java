package dev.tarn.duck;

import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What a DuckDB instance may use.
 *
 * @param spillDirectory where work that outgrows memory goes; made when first needed
 * @param memoryLimit such as {@code 2GB}; absent for DuckDB's default, 80% of the machine
 */
public record DuckOptions(Path spillDirectory, Optional<String> memoryLimit, OptionalInt threads) {
  public static DuckOptions spillingTo(Path spillDirectory) {
    return new DuckOptions(spillDirectory, Optional.empty(), OptionalInt.empty());
  }
}
