/**
 * Shares, who has them, and the projections that are served to other engines. What they mean for a
 * query is the engine's business.
 */
@NullMarked
package dev.tarn.catalog.sharing;

import org.jspecify.annotations.NullMarked;
