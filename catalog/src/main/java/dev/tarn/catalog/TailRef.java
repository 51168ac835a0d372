package dev.tarn.catalog;

import java.time.Instant;
import java.util.Arrays;

/**
 * The small changes of a table that are in no file yet. They are the {@link Tails.Piece}s that lead
 * back from commit {@code last} to just after commit {@code after}.
 *
 * @param lastRemoval the latest commit whose piece removed a row
 * @param rows how many rows the pieces insert, update or delete
 * @param since when the oldest of them was committed, or for a tail that grew during a flush, the
 *     flush
 */
public record TailRef(
    long after, long last, long lastRemoval, long rows, long bytes, Instant since) {
  public static final TailRef NONE = new TailRef(0, 0, 0, 0, 0, Instant.EPOCH);

  /** Whether the table's metadata file says all. */
  public boolean isEmpty() {
    return rows == 0;
  }

  /** What is left once {@code flushed}, from which this tail has grown, is in files. */
  TailRef without(TailRef flushed, Instant now) {
    return new TailRef(
        flushed.last, last, lastRemoval, rows - flushed.rows, bytes - flushed.bytes, now);
  }

  TailRef with(TailChange.Addition piece, long commit, Instant now) {
    return new TailRef(
        rows + piece.rows() == 0 ? commit : after,
        commit,
        piece.removes() ? commit : lastRemoval,
        rows + piece.rows(),
        bytes + (piece.rows() == 0 ? 0 : piece.content().size()),
        isEmpty() ? now : since);
  }

  /** One column holds all numbers, so that a lookup by name needs no join to get them. */
  String text() {
    return equals(NONE)
        ? ""
        : after
            + " "
            + last
            + " "
            + lastRemoval
            + " "
            + rows
            + " "
            + bytes
            + " "
            + Sql.micros(since);
  }

  static TailRef parse(String text) {
    if (text.isEmpty()) {
      return NONE;
    }
    long[] numbers = Arrays.stream(text.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    return new TailRef(
        numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], Sql.instant(numbers[5]));
  }
}
