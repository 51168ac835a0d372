/**
 * How a system relation or a catalog function is declared, and how a declaration reaches DuckDB. It
 * knows none of them in particular.
 */
@NullMarked
package dev.tarn.engine.system.declare;

import org.jspecify.annotations.NullMarked;
