package dev.tarn.pipeline.mirror.source;

import java.util.Optional;

/**
 * What the rows that were there when a column was added hold in it.
 *
 * @param known false if that may differ by row, or cannot be told. The table is then copied again.
 * @param text in the form of a {@link SourceColumn}'s values, and absent for NULL
 */
public record Fill(boolean known, Optional<String> text) {
  public static final Fill NULL = new Fill(true, Optional.empty());
  public static final Fill UNKNOWN = new Fill(false, Optional.empty());

  public static Fill of(String text) {
    return new Fill(true, Optional.of(text));
  }
}
