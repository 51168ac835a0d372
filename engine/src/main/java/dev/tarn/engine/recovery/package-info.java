/**
 * Backups as statements, and the restore of a metadata database with what follows it. The formats
 * and the files are those of the layers below.
 */
@NullMarked
package dev.tarn.engine.recovery;

import org.jspecify.annotations.NullMarked;
