/**
 * What PURGE changes in the metadata database, which is the one exception to the rule that history
 * never changes. Every node notices it with its next look at a ref or an entry.
 */
@NullMarked
package dev.tarn.catalog.purge;

import org.jspecify.annotations.NullMarked;
