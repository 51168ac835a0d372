/**
 * Turns the changes of a query's tables into those of its result. Changes are rows with a weight:
 * how many copies were gained, or if it is negative, lost.
 */
@NullMarked
package dev.tarn.pipeline.dynamic.delta;

import org.jspecify.annotations.NullMarked;
