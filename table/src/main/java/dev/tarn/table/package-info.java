/**
 * Iceberg tables and views under the catalog's commits: transactions, their change sets, and
 * rebase. Its public classes show no Iceberg type to the layers above.
 */
@NullMarked
package dev.tarn.table;

import org.jspecify.annotations.NullMarked;
