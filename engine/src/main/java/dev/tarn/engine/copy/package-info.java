/**
 * COPY FROM and COPY TO. Module files does the reading and writing; this package parses the
 * statement, guards the paths, and joins the rows to tables and transactions.
 */
@NullMarked
package dev.tarn.engine.copy;

import org.jspecify.annotations.NullMarked;
