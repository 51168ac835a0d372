package dev.tarn.table;

import dev.tarn.catalog.Attachment;
import dev.tarn.common.Cancellation;
import dev.tarn.duck.Duck;
import java.util.List;
import java.util.Optional;

/**
 * How a piece of upkeep is to run and be committed.
 *
 * @param pace is called for each chunk of rows that is written, and may sleep
 * @param duck the instance to write on, if not the shared one; {@link Warehouse#enable} prepares it
 */
public record Job(
    String author,
    String message,
    List<Attachment> attachments,
    Cancellation cancellation,
    Runnable pace,
    Optional<Duck> duck) {
  /** The author of upkeep that no user asked for. */
  public static final String AUTHOR = "tarn";

  public static Job of(String message, Cancellation cancellation) {
    return new Job(AUTHOR, message, List.of(), cancellation, () -> {}, Optional.empty());
  }
}
