/**
 * PostgreSQL's dialect on top of DuckDB. It turns tokens into a checked tree that gives
 * PostgreSQL's answers, and knows how values look as text and as bytes.
 */
@NullMarked
package dev.tarn.dialect;

import org.jspecify.annotations.NullMarked;
