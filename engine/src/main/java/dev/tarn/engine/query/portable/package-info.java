/**
 * The part of SQL that means the same in Spark, Trino, DuckDB and Tarn. It lets Tarn read the plain
 * views of those engines, and refuses whatever it cannot show to be the same.
 */
@NullMarked
package dev.tarn.engine.query.portable;

import org.jspecify.annotations.NullMarked;
