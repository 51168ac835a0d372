/**
 * Verifies that a lake has all that its retained commits need. For what is lost, it works out who
 * is affected and what can be done.
 */
@NullMarked
package dev.tarn.table.check;

import org.jspecify.annotations.NullMarked;
