package dev.tarn.engine.access;

import dev.tarn.catalog.compute.Jobs;
import java.util.Optional;

/**
 * Whom a token of the REST catalog stands for.
 *
 * @param job present if it is good for one job alone
 */
public record Caller(Rights rights, Optional<Jobs.Ticket> job) {}
