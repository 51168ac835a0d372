/**
 * Three-way merges of objects, definitions and rows, for merging, picking, reverting and restoring.
 * A merge becomes an ordinary transaction's changes, which are then rebased and committed like any
 * other.
 */
@NullMarked
package dev.tarn.table.merge;

import org.jspecify.annotations.NullMarked;
