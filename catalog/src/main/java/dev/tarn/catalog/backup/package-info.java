/**
 * Copies of the metadata database: their format, the rows that keep their files, and the state of a
 * lake that was restored. Where the copies lie is for the layers above.
 */
@NullMarked
package dev.tarn.catalog.backup;

import org.jspecify.annotations.NullMarked;
