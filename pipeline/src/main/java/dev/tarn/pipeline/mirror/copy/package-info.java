/**
 * Copies a source's tables to their own versions on a branch. There a finished copy outlives a
 * crash and clean-up, under the table's own rules, until main can take its files.
 */
@NullMarked
package dev.tarn.pipeline.mirror.copy;

import org.jspecify.annotations.NullMarked;
