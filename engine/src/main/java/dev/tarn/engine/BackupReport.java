package dev.tarn.engine;

import java.time.Instant;

/**
 * A backup that has been taken.
 *
 * @param keptUntil for how long clean-up spares the files that it needs
 */
public record BackupReport(
    String id, long commit, String location, long bytes, Instant keptUntil) {}
