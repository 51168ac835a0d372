package dev.tarn.catalog.backup;

import java.time.Instant;
import java.util.Optional;

/**
 * What a backup says of itself.
 *
 * @param formatVersion of the metadata database
 * @param commit the lake's last, on any branch
 * @param keyFingerprint of the master key that opens its secrets, if it has any
 */
public record Header(
    int formatVersion,
    String lakeId,
    String id,
    Instant time,
    long commit,
    Optional<String> keyFingerprint) {}
