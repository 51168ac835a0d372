/**
 * What the lake stores of a mirror: its definition, its position, and how each table maps to its
 * source. The records are stored as JSON, so their components are part of the format.
 */
@NullMarked
package dev.tarn.pipeline.mirror.state;

import org.jspecify.annotations.NullMarked;
