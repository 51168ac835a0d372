package dev.tarn.table.tail;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row's values as {@link TailValues} writes them. Field ids name them, so a row outlives any
 * change of its table's columns.
 */
public record Cells(List<Integer> fieldIds, List<@Nullable String> texts) {
  /** A field that the row was written without has the value {@code absent}. */
  public @Nullable String text(int fieldId, @Nullable String absent) {
    int place = fieldIds.indexOf(fieldId);
    return place < 0 ? absent : texts.get(place);
  }

  /** About what the row takes in a piece. */
  public long bytes() {
    long bytes = texts.size();
    for (String text : texts) {
      bytes += text == null ? 0 : text.length();
    }
    return bytes;
  }
}
