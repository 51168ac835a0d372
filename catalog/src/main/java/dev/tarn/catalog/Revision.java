package dev.tarn.catalog;

/** What one commit did to one object. */
public record Revision(Commit commit, Entry entry, long rowsAdded, long rowsRemoved) {}
