package dev.tarn.engine.query;

import dev.tarn.common.SqlType;
import java.util.Optional;

/**
 * The value of an expression that has one.
 *
 * @param text DuckDB's text of it; absent for NULL
 */
public record Constant(SqlType type, Optional<String> text) {}
