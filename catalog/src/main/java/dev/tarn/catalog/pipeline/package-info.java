/**
 * The definitions of pipelines, which are rules and so not branched, and how far each has come.
 * What a definition means is not known here.
 */
@NullMarked
package dev.tarn.catalog.pipeline;

import org.jspecify.annotations.NullMarked;
