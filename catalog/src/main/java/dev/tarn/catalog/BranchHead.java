package dev.tarn.catalog;

/** A branch as a commit finds it under the lake's lock, after those before it in its group. */
public record BranchHead(BranchId branch, CommitId commit, boolean isProtected, long lastErasure) {}
