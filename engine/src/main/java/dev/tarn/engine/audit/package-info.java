/**
 * What statements and logins leave in the audit log and the query history. No secret gets past it.
 */
@NullMarked
package dev.tarn.engine.audit;

import org.jspecify.annotations.NullMarked;
