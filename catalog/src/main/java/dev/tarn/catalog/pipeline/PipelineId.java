package dev.tarn.catalog.pipeline;

/** It stays through renames, and is never used again. */
public record PipelineId(long value) {}
