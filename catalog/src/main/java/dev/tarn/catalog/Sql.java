package dev.tarn.catalog;

import dev.tarn.catalog.store.Step;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Runs statements on the metadata database: each on its own, or all in one transaction. */
public interface Sql {
  /** Reads the current row. */
  @FunctionalInterface
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters);

  /** Runs a statement, and returns how many rows it changed. */
  int update(String sql, @Nullable Object... parameters);

  /**
   * As {@link #update}. In a transaction it costs no round trip, and fails with a later statement.
   */
  default void defer(String sql, @Nullable Object... parameters) {
    update(sql, parameters);
  }

  /** Inserts a row with a value for each column. In a transaction, it is deferred. */
  default void append(String table, @Nullable Object... values) {
    appendOr("", table, values);
  }

  default void appendIfAbsent(String table, @Nullable Object... values) {
    appendOr("ON CONFLICT DO NOTHING", table, values);
  }

  /** As {@link #append}. A table's rows may share a statement, which cannot update a row twice. */
  default void appendOr(String onConflict, String table, @Nullable Object... values) {
    update(Step.insert(table, onConflict, values).sql(), values);
  }

  default <T> Optional<T> first(String sql, RowReader<T> reader, @Nullable Object... parameters) {
    return list(sql, reader, parameters).stream().findFirst();
  }

  default long number(String sql, @Nullable Object... parameters) {
    return first(sql, row -> row.getLong(1), parameters).orElseThrow();
  }

  static OptionalLong optionalLong(ResultSet row, String column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? OptionalLong.empty() : OptionalLong.of(value);
  }

  static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
