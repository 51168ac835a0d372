package dev.tarn.catalog;

import java.time.Instant;
import java.util.Optional;

/**
 * One atomic change of the lake.
 *
 * @param branch the name that its branch had, even if that has been dropped since
 * @param message what made it, such as its SQL, which is private to its author
 * @param givenMessage see {@link GivenMessage}
 * @param upkeep whether it only changed how tables are stored
 */
public record Commit(
    CommitId id,
    BranchId branchId,
    String branch,
    Optional<CommitId> parent,
    String author,
    String message,
    Optional<String> givenMessage,
    Instant committedAt,
    boolean upkeep) {}
