package dev.tarn.engine.query;

import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Set;

/**
 * The version of a table whose values one of a pipeline's relations holds.
 *
 * @param columns those that it has of the table's, under the relation's names for them
 * @param masked the paths of the fields that it shows masked
 */
public record ShownTable(Table table, List<TableColumn> columns, Set<List<String>> masked) {}
