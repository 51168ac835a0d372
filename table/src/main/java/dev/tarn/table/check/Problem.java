package dev.tarn.table.check;

import java.util.Optional;

/**
 * One thing that is wrong with a lake.
 *
 * @param text names the object and the file
 * @param affected which tables cannot be read at which commits
 */
public record Problem(String text, Optional<String> affected, String remedy) {
  static final String RESTORE =
      "Restore the metadata database from a backup, with tarn restore --replace.";
}
