/**
 * Upkeep: flushes, compaction and trimming, and what decides when each is due. None of it changes
 * an answer.
 */
@org.jspecify.annotations.NullMarked
package dev.tarn.table.upkeep;
