/**
 * Tables that come into the lake or leave it, with their files where they are. No data is copied
 * here.
 */
@NullMarked
package dev.tarn.table.moving;

import org.jspecify.annotations.NullMarked;
