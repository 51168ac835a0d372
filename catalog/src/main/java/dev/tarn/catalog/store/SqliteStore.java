package dev.tarn.catalog.store;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteException;

/** A SQLite file with a write-ahead log, which the processes of one machine can share. */
public record SqliteStore(Path file) implements Store {
  private static final int LOCK_WAIT_MILLIS = 5_000;

  @Override
  public String description() {
    return file.toString();
  }

  @Override
  public Connection connect() throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setBusyTimeout(LOCK_WAIT_MILLIS);
    config.setGetGeneratedKeys(false);
    // As a URI, since the driver would take a "?" in a plain path for the start of options.
    return config.createConnection("jdbc:sqlite:" + file.toUri());
  }

  @Override
  public List<String> begin() {
    return List.of("BEGIN IMMEDIATE");
  }

  @Override
  public boolean writesBesideLock() {
    return false;
  }

  @Override
  public boolean pipelines() {
    return false;
  }

  // A row that lies in its primary key's own tree costs a commit one page fewer.
  @Override
  public String adapt(String definition) {
    return definition
        .replace("BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY")
        .replace("/* clustered */", "WITHOUT ROWID");
  }

  @Override
  public String relations() {
    return "SELECT name FROM sqlite_master";
  }

  @Override
  public Optional<String> damage() {
    return Optional.of("SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'");
  }

  @Override
  public Optional<String> evictStalledWriter() {
    return Optional.empty();
  }

  @Override
  public Fault explain(SQLException failure) {
    if (!(failure instanceof SQLiteException known)) {
      return Fault.of(ErrorCode.IO_ERROR, String.valueOf(failure.getMessage()));
    }
    // The low byte is the primary result code.
    return switch (known.getResultCode().code & 0xff) {
      case 5 -> Fault.busy();
      case 11, 26 -> Fault.of(ErrorCode.DAMAGED_DATA, "it is damaged, or is not a Tarn database");
      case 13 -> Fault.of(ErrorCode.DISK_FULL, "the disk is full");
      case 1, 19 -> Fault.of(ErrorCode.IO_ERROR, String.valueOf(known.getMessage()));
      default -> Fault.of(ErrorCode.IO_ERROR, known.getResultCode().message);
    };
  }

  @Override
  public List<String> scrub() {
    return List.of("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)");
  }

  @Override
  public List<String> forBulk() {
    return List.of();
  }

  @Override
  public String birthmark(UnaryOperator<String> query) {
    try {
      return String.valueOf(Files.getAttribute(file, "unix:ino"));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + file);
    }
  }
}
