/**
 * Backups in the warehouse and in files: taking, finding and expiring them. It also finds the
 * metadata files that are newer than a backup.
 */
@NullMarked
package dev.tarn.table.backup;

import org.jspecify.annotations.NullMarked;
