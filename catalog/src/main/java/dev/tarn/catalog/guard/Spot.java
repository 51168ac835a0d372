package dev.tarn.catalog.guard;

/**
 * A column of a table, or a field within one.
 *
 * @param field its Iceberg field id
 * @param path its name as SQL. In a version of the table that lacks the id, this finds it, so that
 *     neither a replacement nor a restore sheds a rule.
 */
public record Spot(int field, String path) {}
