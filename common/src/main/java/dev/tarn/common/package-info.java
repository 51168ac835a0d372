/**
 * What every layer speaks in: errors, SQL types and cancellation. Nothing here knows of storage or
 * of an engine.
 */
@NullMarked
package dev.tarn.common;

import org.jspecify.annotations.NullMarked;
