package dev.tarn.engine;

import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Where a lake is, and what its engine may use.
 *
 * @param memoryLimit the engine's, such as {@code 2GB}; the Java heap comes on top
 */
public record LakeOptions(
    Path directory,
    Optional<String> memoryLimit,
    OptionalInt threads,
    Optional<String> metadata,
    Optional<String> warehouse) {
  public static LakeOptions in(Path directory) {
    return new LakeOptions(
        directory, Optional.empty(), OptionalInt.empty(), Optional.empty(), Optional.empty());
  }
}
