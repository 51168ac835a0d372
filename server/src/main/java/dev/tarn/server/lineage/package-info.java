/**
 * OpenLineage in both directions: the events that commits become, and those that other engines
 * report. Its JSON stops here.
 */
@NullMarked
package dev.tarn.server.lineage;

import org.jspecify.annotations.NullMarked;
