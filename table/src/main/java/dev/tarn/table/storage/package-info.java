/**
 * Where a lake's files are, and how they become durable. Metadata files are read from the catalog's
 * copies.
 */
@NullMarked
package dev.tarn.table.storage;

import org.jspecify.annotations.NullMarked;
