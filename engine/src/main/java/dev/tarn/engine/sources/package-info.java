/**
 * Secrets, and catalogs: the other databases that the lake may call. Only this package opens a
 * stored password, and it hands drivers nothing but options that it knows.
 */
@NullMarked
package dev.tarn.engine.sources;

import org.jspecify.annotations.NullMarked;
