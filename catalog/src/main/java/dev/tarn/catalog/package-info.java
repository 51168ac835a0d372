/**
 * Commits, branches, tags and the names of objects, as rows of a metadata database. An object's
 * version is opaque here: what it means is up to the layers above.
 */
@NullMarked
package dev.tarn.catalog;

import org.jspecify.annotations.NullMarked;
