/**
 * PostgreSQL's functions that DuckDB lacks or answers differently, written in Java. They take and
 * give text, so one function of DuckDB serves them all and the translator can run them on
 * constants.
 */
@NullMarked
package dev.tarn.dialect.routine;

import org.jspecify.annotations.NullMarked;
