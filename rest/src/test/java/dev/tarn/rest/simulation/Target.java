package dev.tarn.rest.simulation;

/** A table, as it is now on a branch or tag. */
record Target(String ref, ModelTable table) {}
