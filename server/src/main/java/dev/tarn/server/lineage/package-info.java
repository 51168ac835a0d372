/** OpenLineage over HTTP, in both directions. The engine makes and reads the events. */
@NullMarked
package dev.tarn.server.lineage;

import org.jspecify.annotations.NullMarked;
