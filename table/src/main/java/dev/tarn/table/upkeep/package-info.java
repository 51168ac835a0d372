/**
 * When flushes, compaction and trimming are due, and the leases, budget and threads under which
 * they run. The commits themselves are the {@code Rewriter}'s.
 */
@NullMarked
package dev.tarn.table.upkeep;

import org.jspecify.annotations.NullMarked;
