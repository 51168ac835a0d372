/**
 * Rewrites of tokens that let DuckDB's parser read PostgreSQL's syntax. What that parser would lose
 * or refuse travels through it under a marked name.
 */
@NullMarked
package dev.tarn.dialect.syntax;

import org.jspecify.annotations.NullMarked;
