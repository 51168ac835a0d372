/**
 * Shares, and what their recipients see of the lake: a schema for each share, and nothing else.
 * Their rows pass the same gate as any.
 */
@NullMarked
package dev.tarn.engine.sharing;

import org.jspecify.annotations.NullMarked;
