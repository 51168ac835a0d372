/**
 * How values look to PostgreSQL's clients: type oids, and each type's text and binary form. A new
 * wire type is one {@code Codec} and one line of {@code PgType}.
 */
@NullMarked
package dev.tarn.dialect.value;

import org.jspecify.annotations.NullMarked;
