/**
 * The relations of schema {@code sys}: the lake's commits and references, and what its tables are
 * made of.
 */
@NullMarked
package dev.tarn.engine.system.lake;

import org.jspecify.annotations.NullMarked;
