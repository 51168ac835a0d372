/**
 * MySQL and MariaDB as the source of a mirror. The shape of a table follows from the binary log
 * alone, and whatever the log does not tell for certain makes the mirror copy the table again.
 */
@NullMarked
package dev.tarn.pipeline.mirror.mysql;

import org.jspecify.annotations.NullMarked;
