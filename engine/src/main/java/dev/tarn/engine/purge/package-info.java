/**
 * PURGE: the statement, the choice of rows, and all else that may hold them. The table layer
 * rewrites the history itself.
 */
@NullMarked
package dev.tarn.engine.purge;

import org.jspecify.annotations.NullMarked;
