/**
 * The master key, which each node holds in a file, and the data key that it wraps. Keyed hashes and
 * stored secrets depend on the data key alone.
 */
@NullMarked
package dev.tarn.engine.keys;

import org.jspecify.annotations.NullMarked;
