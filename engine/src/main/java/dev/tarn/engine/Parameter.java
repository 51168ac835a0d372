package dev.tarn.engine;

import dev.tarn.common.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code $n}.
 *
 * @param type {@code UNKNOWN} leaves it to the context, as with a quoted literal
 * @param text the value in PostgreSQL's text form, or null for NULL
 */
public record Parameter(SqlType type, @Nullable String text) {}
