package dev.tarn.pipeline.dynamic.delta;

/** How many rows a refresh has written to a table, and how many it has removed. */
public record Tally(long inserted, long deleted) {}
