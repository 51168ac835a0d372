package dev.tarn.engine;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * What a statement takes and gives, known before it runs.
 *
 * @param columns absent if it returns no rows
 */
public record Description(List<SqlType> parameters, Optional<List<Column>> columns) {}
