/**
 * The statements that make, change and drop schemas, tables and views. They change the
 * transaction's drafts, so they roll back like any other.
 */
@NullMarked
package dev.tarn.engine.ddl;

import org.jspecify.annotations.NullMarked;
