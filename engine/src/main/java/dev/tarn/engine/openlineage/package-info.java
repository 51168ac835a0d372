/**
 * OpenLineage's events: those that tell of Tarn's commits, and those that other engines send. HTTP
 * is the server's.
 */
@NullMarked
package dev.tarn.engine.openlineage;

import org.jspecify.annotations.NullMarked;
