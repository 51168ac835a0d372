package dev.tarn.catalog;

/** What one commit did to one object. */
public record Revision(
    Commit commit, Entry entry, Effect effect, long rowsAdded, long rowsRemoved) {}
