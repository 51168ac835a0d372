package dev.tarn.engine;

import java.util.List;
import java.util.Optional;

/**
 * What a check of a lake found.
 *
 * @param tables of every branch and of the past
 * @param repaired the files that were written anew
 * @param misplaced how many tables name files by a former place of the warehouse, which only other
 *     engines mind
 */
public record CheckReport(
    long tables, long files, List<Finding> findings, List<String> repaired, long misplaced) {
  /**
   * One thing that is wrong.
   *
   * @param affected which tables cannot be read at which commits
   */
  public record Finding(String problem, Optional<String> affected, String remedy) {}

  /** One sentence each, which names the object and the file. */
  public List<String> problems() {
    return findings.stream().map(Finding::problem).toList();
  }
}
