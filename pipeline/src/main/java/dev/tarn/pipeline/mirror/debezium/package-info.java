/**
 * Runs a Debezium connector inside this process, from an offset that the lake holds. Nothing here
 * knows one kind of database from another.
 */
@NullMarked
package dev.tarn.pipeline.mirror.debezium;

import org.jspecify.annotations.NullMarked;
