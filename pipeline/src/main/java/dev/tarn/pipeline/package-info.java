/**
 * Mirrors, pipes, streams, tasks and dynamic tables, as an extension of a lake. Each kind is a
 * feature in a package of its own.
 */
@NullMarked
package dev.tarn.pipeline;

import org.jspecify.annotations.NullMarked;
