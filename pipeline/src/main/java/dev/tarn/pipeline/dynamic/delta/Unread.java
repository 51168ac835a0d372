package dev.tarn.pipeline.dynamic.delta;

import dev.tarn.catalog.CatalogSnapshot;

/**
 * The changes of one table that a refresh has yet to read.
 *
 * @param rows how many rows were written or removed
 */
public record Unread(CatalogSnapshot after, long rows) {}
