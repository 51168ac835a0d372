package dev.tarn.catalog.purge;

import dev.tarn.catalog.ObjectId;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One PURGE, from its start until long after its end.
 *
 * @param condition sealed; absent once it has finished
 * @param rows how many stored copies of rows it has removed so far
 */
public record Purge(
    long id,
    String requestedBy,
    List<ObjectId> tables,
    String tableNames,
    Optional<String> condition,
    String timeZone,
    long rows,
    Instant startedAt,
    Optional<Instant> finishedAt) {}
