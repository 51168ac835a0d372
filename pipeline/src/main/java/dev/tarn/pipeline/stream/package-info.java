/** Streams. */
@NullMarked
package dev.tarn.pipeline.stream;

import org.jspecify.annotations.NullMarked;
