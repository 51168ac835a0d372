/**
 * Mirrors: their statements and system relations, and the worker that copies a source's tables and
 * then follows its log. Each kind of source has a package below this one.
 */
@NullMarked
package dev.tarn.pipeline.mirror;

import org.jspecify.annotations.NullMarked;
