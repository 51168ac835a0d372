/**
 * The lake's side of a mirrored table: its making, its columns as the source changes them, its
 * history, and the one way in which a source's texts become its values.
 */
@NullMarked
package dev.tarn.pipeline.mirror.tables;

import org.jspecify.annotations.NullMarked;
