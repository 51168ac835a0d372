package dev.tarn.catalog.audit;

import dev.tarn.catalog.access.RoleId;
import java.util.Optional;

/**
 * Which records to read.
 *
 * @param first the earliest time, in microseconds since 1970
 * @param last the latest
 */
public record Search(long first, long last, Optional<RoleId> role, Optional<String> user) {}
