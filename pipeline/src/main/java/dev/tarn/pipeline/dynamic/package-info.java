/**
 * Dynamic tables: their statements, and when and from which commit each is refreshed. How a change
 * of their sources becomes one of theirs is in {@code delta}.
 */
@NullMarked
package dev.tarn.pipeline.dynamic;

import org.jspecify.annotations.NullMarked;
