/**
 * The audit log and the query history: their records, the queue on which these wait, and their
 * retention. What a statement or a request means for them is decided above.
 */
@NullMarked
package dev.tarn.catalog.audit;

import org.jspecify.annotations.NullMarked;
