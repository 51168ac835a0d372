package dev.tarn.catalog;

import java.time.Instant;
import java.util.Optional;

/**
 * One atomic change of the lake.
 *
 * @param branch the name that its branch had, even if that has been dropped since
 * @param upkeep whether it only changed how tables are stored
 */
public record Commit(
    CommitId id,
    BranchId branchId,
    String branch,
    Optional<CommitId> parent,
    String author,
    String message,
    Instant committedAt,
    boolean upkeep) {}
