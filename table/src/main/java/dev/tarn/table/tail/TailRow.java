package dev.tarn.table.tail;

import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * A row of a tail. Its {@link #source} and position name it as a data file's location and a
 * position name any other row.
 *
 * @param commit the one that added it, or {@link #UNCOMMITTED}
 */
public record TailRow(long commit, int position, Cells cells) {
  public static final long UNCOMMITTED = 0;
  private static final String PREFIX = "tail:";

  /** Whether a source of rows is a piece of a tail, and no data file. */
  public static boolean isSource(String source) {
    return source.startsWith(PREFIX);
  }

  public static String sourceOf(long commit) {
    return PREFIX + commit;
  }

  public static long commitOf(String source) {
    return Long.parseLong(source.substring(PREFIX.length()));
  }

  public String source() {
    return sourceOf(commit);
  }

  public boolean isAmong(Map<String, RoaringBitmap> positions) {
    RoaringBitmap ofSource = positions.get(source());
    return ofSource != null && ofSource.contains(position);
  }
}
