/**
 * Finds the files that nothing keeps and deletes them, and keeps commits off those. Which versions
 * are kept is the catalog's rule, {@link dev.tarn.catalog.retention.Liveness}.
 */
@NullMarked
package dev.tarn.table.cleanup;

import org.jspecify.annotations.NullMarked;
