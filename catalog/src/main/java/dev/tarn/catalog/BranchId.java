package dev.tarn.catalog;

/** A branch's identity, which a later branch of the same name does not share. */
public record BranchId(long value) {}
