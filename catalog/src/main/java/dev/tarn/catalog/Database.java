package dev.tarn.catalog;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteException;

/** The metadata database: its connections, its transactions, and its failures in plain words. */
public final class Database implements AutoCloseable {
  private static final int CONNECTIONS = 8;
  private static final int LOCK_WAIT_MILLIS = 60_000;
  private static final int OPEN_ATTEMPTS = 5;

  private final HikariDataSource pool;
  private final String description;
  private final boolean sqlite;

  // SQLite makes a waiting writer poll. Writers of one process queue here instead.
  private final Lock writer = new ReentrantLock(true);

  /** The last step of a transaction failed, so it may or may not have been applied. */
  static final class DoubtfulCommit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DoubtfulCommit(TarnException cause) {
      super(cause);
    }
  }

  Database(DataSource source, String description, boolean sqlite) {
    this.description = description;
    this.sqlite = sqlite;
    HikariConfig config = new HikariConfig();
    config.setDataSource(source);
    config.setPoolName("tarn-metadata");
    config.setMaximumPoolSize(CONNECTIONS);
    config.setMinimumIdle(0);
    try {
      pool = new HikariDataSource(config);
    } catch (RuntimeException failure) {
      throw failure.getCause() instanceof SQLException cause ? translate(cause) : failure;
    }
  }

  public static Database sqlite(Path file) {
    // When two processes turn a new file to write-ahead logging at once, SQLite does not make the
    // second wait, but fails it.
    for (int attempt = 1; ; attempt++) {
      try {
        return new Database(sqliteSource(file), file.toString(), true);
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.OBJECT_IN_USE || attempt == OPEN_ATTEMPTS) {
          throw failure;
        }
        LockSupport.parkNanos(
            TimeUnit.MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(100)));
      }
    }
  }

  static DataSource sqliteSource(Path file) {
    SQLiteConfig config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setBusyTimeout(LOCK_WAIT_MILLIS);
    SQLiteDataSource source = new SQLiteDataSource(config);
    // As a URI, since the driver would take a "?" in a plain path for the start of options.
    source.setUrl("jdbc:sqlite:" + file.toUri());
    return source;
  }

  /** Runs each statement on its own. Rows that matter to a reader never change, so that is safe. */
  public Sql reader() {
    return new Sql() {
      @Override
      public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters) {
        try (Connection connection = pool.getConnection()) {
          return new OnConnection(connection).list(sql, reader, parameters);
        } catch (SQLException failure) {
          throw translate(failure);
        }
      }

      @Override
      public int update(String sql, @Nullable Object... parameters) {
        return write(transaction -> transaction.update(sql, parameters));
      }
    };
  }

  /** Runs work in one durable transaction, which an exception rolls back. */
  public <T> T write(Function<Sql, T> work) {
    try {
      return writeOrDoubt(work);
    } catch (DoubtfulCommit doubt) {
      throw TarnException.of(doubt);
    }
  }

  /** As {@link #write}, but tells a failure of the last step apart as {@link DoubtfulCommit}. */
  <T> T writeOrDoubt(Function<Sql, T> work) {
    writer.lock();
    try {
      Connection connection = pool.getConnection();
      try {
        return transact(new OnConnection(connection), work);
      } catch (RuntimeException | Error failure) {
        rollBack(connection);
        throw failure;
      } finally {
        release(connection);
      }
    } catch (SQLException failure) {
      throw translate(failure);
    } finally {
      writer.unlock();
    }
  }

  private <T> T transact(Sql sql, Function<Sql, T> work) {
    sql.update(sqlite ? "BEGIN IMMEDIATE" : "BEGIN");
    T result = work.apply(sql);
    try {
      sql.update("COMMIT");
    } catch (TarnException failure) {
      throw new DoubtfulCommit(failure);
    }
    return result;
  }

  private void rollBack(Connection connection) {
    try {
      new OnConnection(connection).update("ROLLBACK");
    } catch (TarnException alreadyEnded) {
      pool.evictConnection(connection);
    }
  }

  // The transaction's outcome is decided by now, and a failure here must not hide it.
  private void release(Connection connection) {
    try {
      connection.close();
    } catch (SQLException broken) {
      pool.evictConnection(connection);
    }
  }

  boolean hasTable(Sql sql, String name) {
    String query =
        sqlite
            ? "SELECT count(*) FROM sqlite_master WHERE name = ?"
            : "SELECT count(*) FROM pg_tables WHERE tablename = ? AND schemaname = current_schema()";
    return sql.number(query, name) > 0;
  }

  /** What is wrong with the database's own pages, as far as it can tell. */
  List<String> damage() {
    List<String> findings =
        sqlite ? reader().list("PRAGMA integrity_check", row -> row.getString(1)) : List.of();
    return findings.stream()
        .filter(finding -> !finding.equals("ok"))
        .map(finding -> description + ": " + finding)
        .toList();
  }

  String description() {
    return description;
  }

  private TarnException translate(SQLException failure) {
    ErrorCode code = ErrorCode.IO_ERROR;
    String reason = failure.getMessage();
    if (failure instanceof SQLiteException known) {
      // The low byte is the primary result code.
      switch (known.getResultCode().code & 0xff) {
        case 5 -> {
          code = ErrorCode.OBJECT_IN_USE;
          reason = "another process keeps it locked";
        }
        case 11, 26 -> {
          code = ErrorCode.DAMAGED_DATA;
          reason = "it is damaged, or is not a Tarn database";
        }
        case 13 -> {
          code = ErrorCode.DISK_FULL;
          reason = "the disk is full";
        }
        default -> reason = known.getResultCode().message;
      }
    }
    return new TarnException(
            code, "could not use the metadata database %s: %s", description, reason)
        .causedBy(failure);
  }

  @Override
  public void close() {
    pool.close();
  }

  private final class OnConnection implements Sql {
    private final Connection connection;

    OnConnection(Connection connection) {
      this.connection = connection;
    }

    @Override
    public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters) {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        bind(statement, parameters);
        List<T> values = new ArrayList<>();
        try (ResultSet rows = statement.executeQuery()) {
          while (rows.next()) {
            values.add(reader.read(rows));
          }
        }
        return values;
      } catch (SQLException failure) {
        throw translate(failure);
      }
    }

    @Override
    public int update(String sql, @Nullable Object... parameters) {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        bind(statement, parameters);
        return statement.executeUpdate();
      } catch (SQLException failure) {
        throw translate(failure);
      }
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters)
        throws SQLException {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
    }
  }
}
