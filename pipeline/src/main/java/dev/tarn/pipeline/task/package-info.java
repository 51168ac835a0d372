/**
 * Tasks: SQL that runs on a schedule, after other tasks or on request. A run is one transaction,
 * which also records its success.
 */
@NullMarked
package dev.tarn.pipeline.task;

import org.jspecify.annotations.NullMarked;
