package dev.tarn.table.upkeep;

/**
 * All that the compaction policy knows of a data file.
 *
 * @param partition equal for files that may be merged
 * @param deletedShare the part of its rows that deletes have taken; an estimate if they span files
 * @param inherited whether its branch has it from the fork; then only the branch's own deletes
 *     count
 * @param settled whether neither it nor any of its deletes is recent
 */
record Candidate(
    String location,
    int partition,
    long bytes,
    double deletedShare,
    int deleteFiles,
    boolean inherited,
    boolean settled) {

  /** About what it would take up without its deleted rows. */
  long liveBytes() {
    return Math.round(bytes * (1 - deletedShare));
  }
}
