package dev.tarn.engine;

import java.util.List;

/**
 * What a check of a lake found.
 *
 * @param tables of every branch and of the past
 * @param problems one sentence each, which names the object and the file
 */
public record CheckReport(long tables, long files, List<String> problems) {}
