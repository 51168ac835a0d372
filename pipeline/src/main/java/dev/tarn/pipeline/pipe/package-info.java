/**
 * Pipes: their statements, the search for new files, and the batches in which those are loaded. The
 * reading itself, and the guard of paths, are COPY's.
 */
@NullMarked
package dev.tarn.pipeline.pipe;

import org.jspecify.annotations.NullMarked;
