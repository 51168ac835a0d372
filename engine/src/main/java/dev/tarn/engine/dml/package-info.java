/**
 * INSERT, UPDATE, DELETE, MERGE and TRUNCATE. Each composes one query, which passes the gate like
 * any other, and whose rows say what to remove and what to add.
 */
@NullMarked
package dev.tarn.engine.dml;

import org.jspecify.annotations.NullMarked;
