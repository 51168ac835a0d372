/**
 * Rewrites all versions of a table without some rows. A file that has any is replaced by one with
 * the others in their order, and all that names a file or a position follows.
 */
@NullMarked
package dev.tarn.table.purge;

import org.jspecify.annotations.NullMarked;
