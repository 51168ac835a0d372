/**
 * Read-only Iceberg tables of what a principal may see, for engines that read files. They are made
 * when loaded, from rows that have passed the gate.
 */
@NullMarked
package dev.tarn.engine.projection;

import org.jspecify.annotations.NullMarked;
