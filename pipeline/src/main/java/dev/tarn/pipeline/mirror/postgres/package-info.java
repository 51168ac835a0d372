/**
 * PostgreSQL as a mirror's source: a publication, a slot, COPY under an exported snapshot, and
 * Debezium's decoding of pgoutput. Values stay the text that the server printed.
 */
@NullMarked
package dev.tarn.pipeline.mirror.postgres;

import org.jspecify.annotations.NullMarked;
