package dev.tarn.pipeline.mirror.mysql;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A column as the log describes it before each statement's rows. {@link TableMap} fills it in. */
final class LoggedColumn {
  final ColumnType type;

  /** The one or two bytes that go with the type, such as a length, or a precision and a scale. */
  final int first;

  final int second;

  String name = "";
  boolean unsigned;
  int collation = Charsets.BINARY;
  final List<byte[]> members = new ArrayList<>();

  private LoggedColumn(ColumnType type, int first, int second) {
    this.type = type;
    this.first = first;
    this.second = second;
  }

  /** Absent for a type that is not known, after which the metadata cannot be read. */
  static Optional<LoggedColumn> read(int code, Bytes metadata) {
    return Optional.ofNullable(ColumnType.byCode(code))
        .map(
            type ->
                switch (type) {
                  case FLOAT,
                      DOUBLE,
                      BLOB,
                      JSON,
                      GEOMETRY,
                      VECTOR,
                      TIME_V2,
                      DATETIME_V2,
                      TIMESTAMP_V2 ->
                      new LoggedColumn(type, metadata.count(1), 0);
                  case VARCHAR -> new LoggedColumn(type, metadata.count(2), 0);
                  case BIT, NEWDECIMAL ->
                      new LoggedColumn(type, metadata.count(1), metadata.count(1));
                  case STRING -> fixed(metadata.count(1), metadata.count(1));
                  default -> new LoggedColumn(type, 0, 0);
                });
  }

  /** The first byte is the real type, with two bits of a long length folded into it. */
  private static LoggedColumn fixed(int real, int length) {
    return new LoggedColumn(
        ColumnType.byCode(real | 0x30), length | (((real & 0x30) ^ 0x30) << 4), 0);
  }

  boolean isNumeric() {
    return switch (type) {
      case TINY, SHORT, INT24, LONG, LONGLONG, NEWDECIMAL, FLOAT, DOUBLE, YEAR -> true;
      default -> false;
    };
  }

  boolean hasCollation(boolean mariaDb) {
    return switch (type) {
      case STRING, VARCHAR, BLOB, VECTOR -> true;
      case GEOMETRY -> mariaDb;
      default -> false;
    };
  }

  boolean hasMembers() {
    return type == ColumnType.ENUM || type == ColumnType.SET;
  }
}
