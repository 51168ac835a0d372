/**
 * A table's definition in Tarn's terms and in Iceberg's. What Iceberg cannot say is kept in table
 * properties, by field id.
 */
@NullMarked
package dev.tarn.table.schema;

import org.jspecify.annotations.NullMarked;
