package dev.tarn.common;

/** A named, typed column of a relation or a result, or a field of a struct. */
public record Column(String name, SqlType type) {}
