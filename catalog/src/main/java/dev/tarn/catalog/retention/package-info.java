/**
 * What the lake must keep, and the rows by which readers, refs and clean-up agree on it. The rule
 * is {@link dev.tarn.catalog.retention.Liveness}; docs/cleanup.md argues why it is safe.
 */
@NullMarked
package dev.tarn.catalog.retention;

import org.jspecify.annotations.NullMarked;
