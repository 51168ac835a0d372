/**
 * The two kinds of metadata database, and the connections to them. Nothing here knows what the rows
 * mean.
 */
@NullMarked
package dev.tarn.catalog.store;

import org.jspecify.annotations.NullMarked;
