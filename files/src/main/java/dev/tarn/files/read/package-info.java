/**
 * Opens files of each format as parts: relations of unconverted cells that DuckDB can scan. What
 * DuckDB cannot read directly, or cannot give line numbers for, is staged in a working file.
 */
@NullMarked
package dev.tarn.files.read;

import org.jspecify.annotations.NullMarked;
