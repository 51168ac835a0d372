/**
 * Which tables and columns each table's values came from, as that is stored. Finding it out is the
 * engine's business.
 */
@NullMarked
package dev.tarn.catalog.lineage;

import org.jspecify.annotations.NullMarked;
