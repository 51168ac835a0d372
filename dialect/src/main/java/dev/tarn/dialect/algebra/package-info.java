/**
 * A query as a tree of relational operators, whose expressions are already DuckDB's SQL. It is what
 * incremental refreshes are derived from.
 */
@NullMarked
package dev.tarn.dialect.algebra;

import org.jspecify.annotations.NullMarked;
