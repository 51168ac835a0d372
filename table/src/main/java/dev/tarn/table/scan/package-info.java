/** From a snapshot to SQL that reads it: the live files, their deletes, and pruning. */
@NullMarked
package dev.tarn.table.scan;

import org.jspecify.annotations.NullMarked;
