package dev.tarn.catalog;

import java.util.List;
import java.util.Map;

/**
 * All that one commit publishes.
 *
 * @param documents the new metadata files by location; they must already be durable in storage
 */
public record CommitRequest(
    OperationId operation,
    BranchId branch,
    String author,
    String message,
    List<Change> changes,
    Map<String, byte[]> documents,
    List<Attachment> attachments) {

  /** Whether it changes no answer. */
  boolean isUpkeep() {
    return !changes.isEmpty()
        && changes.stream().allMatch(change -> change.effect() == Effect.MOVED);
  }
}
