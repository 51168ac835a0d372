/**
 * Judges what the cells of a column mean, and writes the SQL that converts them. That SQL fails
 * rather than alter a value, which is what lets a guess from a sample be checked while the rows are
 * written.
 */
@NullMarked
package dev.tarn.files.convert;

import org.jspecify.annotations.NullMarked;
