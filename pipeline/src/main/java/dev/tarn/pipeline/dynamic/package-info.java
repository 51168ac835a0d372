/** DynamicTables. */
@NullMarked
package dev.tarn.pipeline.dynamic;

import org.jspecify.annotations.NullMarked;
