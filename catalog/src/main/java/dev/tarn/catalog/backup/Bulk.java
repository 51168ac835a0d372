package dev.tarn.catalog.backup;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.store.Store;
import dev.tarn.catalog.store.StoreException;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A connection of its own, for a transaction that reads or writes every table. */
final class Bulk implements Sql, AutoCloseable {
  private final Store store;
  private final Connection connection;

  /** A use of the connection. */
  interface Work<T> {
    T on(Connection connection) throws SQLException, IOException;
  }

  Bulk(Store store) {
    this.store = store;
    try {
      connection = store.connect();
    } catch (SQLException failure) {
      throw StoreException.explain(store, failure);
    }
    try {
      store.forBulk().forEach(this::run);
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  <T> T call(Work<T> work) {
    try {
      return work.on(connection);
    } catch (SQLException failure) {
      throw StoreException.explain(store, failure);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write the backup");
    }
  }

  /** Runs a statement without parameters, whatever it gives. */
  void run(String sql) {
    boolean unused =
        call(
            open -> {
              try (Statement statement = open.createStatement()) {
                return statement.execute(sql);
              }
            });
  }

  @Override
  public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return call(
        open -> {
          try (PreparedStatement statement = open.prepareStatement(sql);
              ResultSet row = bound(statement, Arrays.asList(parameters)).executeQuery()) {
            List<T> values = new ArrayList<>();
            while (row.next()) {
              values.add(reader.read(row));
            }
            return values;
          }
        });
  }

  @Override
  public int update(String sql, @Nullable Object... parameters) {
    return call(
        open -> {
          try (PreparedStatement statement = open.prepareStatement(sql)) {
            return bound(statement, Arrays.asList(parameters)).executeUpdate();
          }
        });
  }

  static PreparedStatement bound(
      PreparedStatement statement, List<? extends @Nullable Object> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
    return statement;
  }

  /** What is not committed is rolled back. */
  @Override
  public void close() {
    boolean unused =
        call(
            open -> {
              open.close();
              return true;
            });
  }
}
