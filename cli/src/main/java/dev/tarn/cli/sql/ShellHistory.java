package dev.tarn.cli.sql;

import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Optional;
import org.jline.reader.impl.history.DefaultHistory;

/** A history that keeps no statement that may hold a secret. */
final class ShellHistory extends DefaultHistory {
  /** Makes the history's file, readable by its owner alone. Without one the shell still works. */
  static Optional<Path> privateFile(Path file) {
    try {
      if (!Files.exists(file)) {
        Files.createFile(
            file,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
      // JLine replaces the file when it trims it, which must not happen to /dev/null.
      return Files.isRegularFile(file) ? Optional.of(file) : Optional.empty();
    } catch (IOException failure) {
      ErrorReport.printNotice(
          "WARNING", TarnException.ofIo(failure, "the history is not saved").getMessage());
      return Optional.empty();
    }
  }

  @Override
  public void add(Instant time, String entry) {
    if (!Secrets.mayBeIn(entry)) {
      super.add(time, entry);
    }
  }
}
