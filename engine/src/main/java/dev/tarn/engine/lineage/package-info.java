/**
 * Where written values came from, and the labels that follow them. It serves Tarn's own statements,
 * and what other engines report of theirs.
 */
@NullMarked
package dev.tarn.engine.lineage;

import org.jspecify.annotations.NullMarked;
