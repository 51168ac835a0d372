/**
 * Takes a source's changes into scratch files, and applies batches of whole transactions to the
 * lake. DuckDB folds them, so the heap holds no more than one row of them.
 */
@NullMarked
package dev.tarn.pipeline.mirror.changes;

import org.jspecify.annotations.NullMarked;
