package dev.tarn.dialect;

import java.util.Set;

/**
 * A policy's or a mask's expression in DuckDB's SQL.
 *
 * @param asWritten an expression, not a query, which fails wherever the rule's own SQL does
 * @param guarded the same, but NULL where that fails. It does not bind if it calls a volatile
 *     function.
 * @param mayFail whether {@code guarded} can fail after all, within a subquery
 * @param used the names of the row's columns that it reads
 */
public record RuleTranslation(
    Translation asWritten, String guarded, boolean mayFail, Set<String> used) {}
