/** Pipes. */
@NullMarked
package dev.tarn.pipeline.pipe;

import org.jspecify.annotations.NullMarked;
