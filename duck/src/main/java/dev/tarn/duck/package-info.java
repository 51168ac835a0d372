/**
 * Embedded DuckDB: its instances, connections, types, errors and Arrow results. Only this module
 * knows DuckDB's JSON and its bugs.
 */
@NullMarked
package dev.tarn.duck;

import org.jspecify.annotations.NullMarked;
