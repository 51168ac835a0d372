/**
 * The change feed: which rows each commit added to a table and removed from it. It compares the
 * positions that are live in consecutive versions, and reads only the rows in which they differ.
 */
@org.jspecify.annotations.NullMarked
package dev.tarn.table.changes;
