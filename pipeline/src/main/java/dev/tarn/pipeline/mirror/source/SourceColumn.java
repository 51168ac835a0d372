package dev.tarn.pipeline.mirror.source;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.tarn.common.SqlType;

/**
 * A column of a source's table.
 *
 * <p>Its values are text, the same from a copy and from a feed, in the form in which PostgreSQL
 * prints the lake's type with ISO dates and hex bytes:
 *
 * <ul>
 *   <li>boolean: {@code t} or {@code f}, also {@code 1} or {@code 0}
 *   <li>smallint, integer, bigint and numeric(p,s): plain digits, with no more than s after the
 *       point
 *   <li>real and double precision: enough digits to be exact, {@code NaN} or {@code [-]Infinity}
 *   <li>date, time and timestamp: {@code 2024-01-31 23:59:59.123456}, with {@code " BC"} if need
 *       be, or {@code [-]infinity}. A timestamptz has an offset, such as {@code +00}.
 *   <li>bytea: {@code \x00ff}
 *   <li>text, varchar(n), json, jsonb and uuid: as they are
 *   <li>an array of one of these: {@code {1,NULL,"a \"b\""}}
 * </ul>
 *
 * <p>A value that does not fit, such as a numeric's NaN or an array with two dimensions or other
 * bounds, stops the mirror.
 *
 * @param id stays through a rename, and is never that of another column of the table
 * @param type one of those above. What none of them holds exactly is text.
 * @param fill counts only when the column is new to the mirror
 * @param notes the source's own, such as its name of the type. They are stored and handed back.
 */
public record SourceColumn(
    String id,
    String name,
    @JsonSerialize(converter = TypeNames.Writer.class)
        @JsonDeserialize(converter = TypeNames.Reader.class)
        SqlType type,
    Fill fill,
    String notes) {}
