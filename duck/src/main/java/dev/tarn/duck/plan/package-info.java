/**
 * What DuckDB's planner can tell about a query before it runs. It reads the plan's JSON and hands
 * on plain values.
 */
@NullMarked
package dev.tarn.duck.plan;

import org.jspecify.annotations.NullMarked;
