/**
 * What one version of the lake has over another: its objects, their rows and its commits. Each
 * shows a user only what they may know.
 */
@NullMarked
package dev.tarn.engine.diff;

import org.jspecify.annotations.NullMarked;
