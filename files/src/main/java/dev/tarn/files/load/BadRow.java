package dev.tarn.files.load;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.files.convert.Conversion;
import dev.tarn.files.convert.Inference;
import dev.tarn.files.read.InputFile;
import dev.tarn.files.read.Part;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row that cannot be loaded.
 *
 * @param unit what {@code line} counts: {@code line} or {@code row}
 * @param column the first whose value is bad; absent if the row itself is malformed
 * @param value that column's, or the malformed row's text; null for a missing value
 * @param row the row's cells by their names in the file, as JSON
 */
record BadRow(
    InputFile file,
    String unit,
    long line,
    Optional<Column> column,
    @Nullable String value,
    String problem,
    String row) {
  private static final int SHOWN_LENGTH = 200;

  /** Why a column does not take a value. */
  static String misfit(Column column, @Nullable String value) {
    return value == null
        ? "the value is missing, and the column is NOT NULL"
        : "\"" + shown(value) + "\" does not fit type " + column.type().sqlName();
  }

  private static String shown(String value) {
    return value.codePointCount(0, value.length()) <= SHOWN_LENGTH
        ? value
        : value.substring(0, value.offsetByCodePoints(0, SHOWN_LENGTH)) + "…";
  }

  /** The failure of the whole load. */
  TarnException toFailure(DuckSession session) {
    String place = file.label() + ", " + unit + " " + line;
    if (column.isEmpty()) {
      ErrorCode code =
          problem.equals(Part.BROKEN_TEXT) ? ErrorCode.INVALID_ENCODING : ErrorCode.BAD_FILE_FORMAT;
      return new TarnException(code, "%s: %s", place, problem)
          .withDetail("The text is: %s", shown(String.valueOf(value)));
    }
    TarnException cause = cause(session, column.get());
    return new TarnException(
            cause.code(), "%s, column \"%s\": %s", place, column.get().name(), problem)
        .withDetail("%s", shown(cause.getMessage()));
  }

  /** How to give the column a type that holds the value, where no widening can. */
  Optional<String> conversion(String table) {
    if (column.isEmpty() || value == null) {
      return Optional.empty();
    }
    SqlType type = column.get().type();
    String name = Quoting.identifierIfNeeded(column.get().name());
    if (type instanceof SqlType.Struct) {
      return Optional.of(
          String.format(
              "If a field needs another type, set it aside and add it anew, as in: ALTER TABLE %1$s RENAME COLUMN %2$s.f TO f_old, ADD COLUMN %2$s.f numeric.",
              table, name));
    } else if (!Inference.isNumber(type)
        || Inference.isFloating(type)
        || !value.matches("[-+]?\\d+[.,]\\d+([eE][-+]?\\d+)?")) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "To convert the column, run: BEGIN; ALTER TABLE %1$s RENAME COLUMN %2$s TO %3$s, ADD COLUMN %2$s %4$s;"
                + " UPDATE %1$s SET %2$s = %3$s; ALTER TABLE %1$s DROP COLUMN %3$s; COMMIT.",
            table,
            name,
            Quoting.identifierIfNeeded(column.get().name() + "_old"),
            value.matches("[-+]?\\d{1,28}[.,]\\d{1,10}") ? "numeric" : "double precision"));
  }

  // The search for bad rows swallows errors, so the one value is converted again for its SQLSTATE.
  private TarnException cause(DuckSession session, Column bad) {
    if (value == null) {
      return new TarnException(ErrorCode.NOT_NULL_VIOLATION, "The row is: %s", row);
    }
    try {
      String converted = Conversion.assigned("v", Simple.TEXT, bad.type());
      session.execute(
          "CREATE TEMP TABLE converted AS SELECT "
              + converted
              + " FROM (SELECT CAST(? AS VARCHAR) AS v)",
          value);
    } catch (TarnException refusal) {
      session.cancellation().check();
      return refusal;
    }
    return new TarnException(
        ErrorCode.INVALID_TEXT,
        "The value would have to be rounded, cut or read by other conventions than the rest of its column.");
  }
}
