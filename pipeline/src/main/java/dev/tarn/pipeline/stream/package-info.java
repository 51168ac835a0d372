/**
 * Streams: named offsets into a table's change feed, which a transaction consumes by writing from
 * them. The engine knows them only as feeds, and shows their rows through its gate.
 */
@NullMarked
package dev.tarn.pipeline.stream;

import org.jspecify.annotations.NullMarked;
