/**
 * Lays out a built program so that it starts quickly. The launcher runs this once after each build.
 */
@NullMarked
package dev.tarn.cli.image;

import org.jspecify.annotations.NullMarked;
