/**
 * SQL text as tokens, by PostgreSQL's lexical rules. Statements are parsed and composed from
 * tokens, so a user's text is never spliced into SQL.
 */
@NullMarked
package dev.tarn.dialect.token;

import org.jspecify.annotations.NullMarked;
