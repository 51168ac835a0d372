/**
 * What the statements and system relations of all kinds of pipeline share: names, owners,
 * suspension and specs.
 */
@NullMarked
package dev.tarn.pipeline.define;

import org.jspecify.annotations.NullMarked;
