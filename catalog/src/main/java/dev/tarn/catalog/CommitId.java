package dev.tarn.catalog;

/** A commit's number. Numbers rise in the order in which commits become visible, lake-wide. */
public record CommitId(long value) {}
