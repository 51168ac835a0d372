/**
 * Loads files into a table: matches fields to columns, tries the fast way first, and finds the bad
 * rows when that fails.
 */
@NullMarked
package dev.tarn.files.load;

import org.jspecify.annotations.NullMarked;
