/** Tasks. */
@NullMarked
package dev.tarn.pipeline.task;

import org.jspecify.annotations.NullMarked;
