/**
 * Writes a query's rows to a stream or a file: in PostgreSQL's COPY forms, as JSON, or as Parquet.
 */
@NullMarked
package dev.tarn.files.write;

import org.jspecify.annotations.NullMarked;
