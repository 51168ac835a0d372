package dev.tarn.catalog.store;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement on its way to the database, with what becomes of its result. */
public final class Step {
  /** Takes the current row. */
  @FunctionalInterface
  public interface Rows {
    void accept(ResultSet row) throws SQLException;
  }

  private static final int MAX_PARAMETERS = 1000;

  private final StringBuilder head;
  private final String tail;
  private final Rows rows;
  private final List<@Nullable Object> parameters = new ArrayList<>();
  private int changed;

  private Step(String head, String tail, Rows rows, @Nullable Object[] values) {
    this.head = new StringBuilder(head);
    this.tail = tail;
    this.rows = rows;
    add(values);
  }

  public static Step query(String sql, Rows rows, @Nullable Object... parameters) {
    return new Step(sql, "", rows, parameters);
  }

  public static Step update(String sql, @Nullable Object... parameters) {
    return query(sql, row -> {}, parameters);
  }

  /** An insert of one row, to which {@link #addRow} adds more. */
  public static Step insert(String table, String onConflict, @Nullable Object... values) {
    return new Step(
        "INSERT INTO " + table + " VALUES " + marks(values), " " + onConflict, row -> {}, values);
  }

  /** Returns false if the statement is long enough already. */
  public boolean addRow(@Nullable Object... values) {
    if (parameters.size() + values.length > MAX_PARAMETERS) {
      return false;
    }
    add(values);
    head.append(", ").append(marks(values));
    return true;
  }

  private static String marks(@Nullable Object[] values) {
    return "(?" + ", ?".repeat(values.length - 1) + ")";
  }

  private void add(@Nullable Object[] values) {
    for (Object value : values) {
      if (value instanceof String text && !text.codePoints().allMatch(Step::isStorable)) {
        throw new TarnException(
            ErrorCode.INVALID_ENCODING,
            "the catalog cannot hold text with a zero byte or half of a surrogate pair");
      }
    }
    parameters.addAll(Arrays.asList(values));
  }

  /** PostgreSQL refuses a zero, and both drivers would turn a lone surrogate into "?". */
  public static boolean isStorable(int codePoint) {
    return codePoint != 0
        && (codePoint < Character.MIN_SURROGATE || codePoint > Character.MAX_SURROGATE);
  }

  /** How many rows the statement changed, once it has run. */
  public int changed() {
    return changed;
  }

  public String sql() {
    return head + tail;
  }

  List<@Nullable Object> parameters() {
    return parameters;
  }

  void receive(PreparedStatement statement, boolean hasRows) throws SQLException {
    if (!hasRows) {
      changed = statement.getUpdateCount();
      return;
    }
    try (ResultSet result = statement.getResultSet()) {
      while (result.next()) {
        rows.accept(result);
      }
    }
  }
}
