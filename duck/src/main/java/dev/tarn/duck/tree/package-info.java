/**
 * Queries as typed trees, read from the JSON that DuckDB's parser gives. The reader refuses every
 * node that it does not know, so a tree can hold nothing but a query.
 */
@NullMarked
package dev.tarn.duck.tree;

import org.jspecify.annotations.NullMarked;
