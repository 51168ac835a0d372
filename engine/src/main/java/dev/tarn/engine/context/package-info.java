/**
 * What a statement works with: the lake's resources, and its session's settings, names and
 * transaction. Commands and the query pipeline depend on this package, and it on neither.
 */
@NullMarked
package dev.tarn.engine.context;

import org.jspecify.annotations.NullMarked;
