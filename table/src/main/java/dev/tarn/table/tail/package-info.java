/**
 * Tails: the small changes of a table, which lie in the metadata database until a flush. This
 * package has their stored form, and what a chain of pieces adds up to.
 */
@NullMarked
package dev.tarn.table.tail;

import org.jspecify.annotations.NullMarked;
