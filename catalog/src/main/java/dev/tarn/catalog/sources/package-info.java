/**
 * Secrets, and the catalogs that name other databases. Both are rules, so they are not branched.
 */
@NullMarked
package dev.tarn.catalog.sources;

import org.jspecify.annotations.NullMarked;
