package dev.tarn.files.read;

import java.util.List;

/** Turns the files of a load into parts. */
@FunctionalInterface
public interface Opener {
  /**
   * Opens the files, maybe for the second time.
   *
   * @param careful whether every part must be {@link Part.Scan#located}, whatever that costs
   */
  List<Part> open(boolean careful);
}
