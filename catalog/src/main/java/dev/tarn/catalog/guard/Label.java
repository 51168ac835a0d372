package dev.tarn.catalog.guard;

/**
 * One of the labels that a column has.
 *
 * @param followed whether it came with data, and not from the table's owner
 */
public record Label(Spot spot, String name, boolean followed) {}
