package dev.tarn.table.cleanup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.retention.Seals;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Storage;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file by which a warehouse tells which metadata database cleaned it last. A backup or a clone
 * has the lake's id too, but lacks its later commits, and would delete their files.
 */
record Seal(Storage storage, Seals seals) {
  private static final Logger LOG = LoggerFactory.getLogger(Seal.class);
  private static final String NAME = "cleaned-by";
  private static final String DISPUTED = "disputed";
  private static final int MAX_BYTES = 64;

  /** Throws if another database has been here, and else leaves a seal that no copy so far knows. */
  void renew() {
    Optional<String> standing = read();
    if (standing.filter(seal -> !seal.matches("[0-9a-f-]+") || !seals.knows(seal)).isPresent()) {
      // Neither can tell which of them is the copy, so the other must stop too.
      write(DISPUTED);
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "clean-up has stopped, since another copy of the metadata database has used this warehouse")
          .withDetail("Each copy would delete the files that only the other's commits name.")
          .withHint(
              "Once only one copy is in use, see by VACUUM DRY RUN what it would delete, and remove %s.",
              Storage.nameOf(location()));
    }
    write(seals.next(standing));
  }

  void replace() {
    write(seals.next(Optional.empty()));
  }

  private Optional<String> read() {
    try {
      return Optional.of(
          new String(storage.storeOf(location()).read(location(), 0, MAX_BYTES).bytes(), UTF_8)
              .strip());
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.MISSING_FILE) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  // A store that is full has most need of clean-up.
  private void write(String seal) {
    try {
      storage.storeOf(location()).write(location(), (seal + "\n").getBytes(UTF_8));
    } catch (TarnException failure) {
      LOG.warn("{}", failure.getMessage());
    }
  }

  private String location() {
    return storage.rootLocation() + "/" + NAME;
  }
}
