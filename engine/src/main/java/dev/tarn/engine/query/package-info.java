/**
 * The query pipeline: parse, resolve and govern, prune, execute. Every row that a statement reads
 * comes through here.
 */
@NullMarked
package dev.tarn.engine.query;

import org.jspecify.annotations.NullMarked;
