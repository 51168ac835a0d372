/**
 * Measures the built program beside a peer that does the same work in the same run. A benchmark is
 * one class, listed in {@code Bench}.
 */
@NullMarked
package dev.tarn.bench;

import org.jspecify.annotations.NullMarked;
