/** From rows to Iceberg's data files and delete files. DuckDB writes the Parquet. */
@NullMarked
package dev.tarn.table.write;

import org.jspecify.annotations.NullMarked;
