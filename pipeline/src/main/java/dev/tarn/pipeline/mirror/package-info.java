/** Mirrors. */
@NullMarked
package dev.tarn.pipeline.mirror;

import org.jspecify.annotations.NullMarked;
