/**
 * Row policies, masks and labels, as they are stored. What their expressions mean is the engine's
 * business.
 */
@NullMarked
package dev.tarn.catalog.guard;

import org.jspecify.annotations.NullMarked;
