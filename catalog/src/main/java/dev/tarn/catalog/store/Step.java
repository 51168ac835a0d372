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
  private static final int LONGEST_ERROR = 2000;

  private final String head;
  private final String tail;
  private final Rows rows;
  private final List<@Nullable Object> parameters = new ArrayList<>();
  private int rowCount = 1;
  private int changed;

  private Step(String head, String tail, Rows rows, @Nullable Object[] values) {
    this.head = head;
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
        "INSERT INTO " + table + " VALUES " + marks(values.length),
        " " + onConflict,
        row -> {},
        values);
  }

  /** Returns false if the statement is long enough already. */
  public boolean addRow(@Nullable Object... values) {
    if (parameters.size() + values.length > MAX_PARAMETERS) {
      return false;
    }
    add(values);
    rowCount++;
    return true;
  }

  private static String marks(int count) {
    return "(?" + ", ?".repeat(count - 1) + ")";
  }

  private void add(@Nullable Object[] values) {
    for (Object value : values) {
      if (value instanceof String text && !isStorable(text)) {
        throw new TarnException(
            ErrorCode.INVALID_ENCODING,
            "the catalog cannot hold text with a zero byte or half of a surrogate pair");
      }
    }
    parameters.addAll(Arrays.asList(values));
  }

  public static boolean isStorable(String text) {
    for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
      if (!isStorable(text.codePointAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** PostgreSQL refuses a zero, and both drivers would turn a lone surrogate into "?". */
  public static boolean isStorable(int codePoint) {
    return codePoint != 0
        && (codePoint < Character.MIN_SURROGATE || codePoint > Character.MAX_SURROGATE);
  }

  /** What is kept of an error's text, which may quote any value or bytes. */
  public static String storableError(String error) {
    return error
        .codePoints()
        .filter(Step::isStorable)
        .limit(LONGEST_ERROR)
        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
        .toString();
  }

  /** How many rows the statement changed, once it has run. */
  public int changed() {
    return changed;
  }

  public String sql() {
    // The caller's own string has its hash already, by which prepared statements are found.
    return tail.isEmpty()
        ? head
        : head + (", " + marks(parameters.size() / rowCount)).repeat(rowCount - 1) + tail;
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
