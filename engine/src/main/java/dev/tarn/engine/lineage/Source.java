package dev.tarn.engine.lineage;

import dev.tarn.catalog.ObjectId;
import java.util.Set;

/**
 * A column of a stored table, or a field within one, as a statement read it.
 *
 * @param column the field id of the whole column
 * @param labels all that its values bear
 * @param enclosing those of the labels that are on a struct around it
 * @param masked whether the statement saw anything else than the real values
 */
record Source(
    ObjectId table, int column, Set<String> labels, Set<String> enclosing, boolean masked) {}
