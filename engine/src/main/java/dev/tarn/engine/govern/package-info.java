/**
 * Row policies, masks and labels: their statements, and which of them hold for a user on a table.
 * The query package compiles those into a plan.
 */
@NullMarked
package dev.tarn.engine.govern;

import org.jspecify.annotations.NullMarked;
