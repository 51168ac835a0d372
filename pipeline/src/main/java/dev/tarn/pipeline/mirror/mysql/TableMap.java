package dev.tarn.pipeline.mirror.mysql;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The columns that a table had when rows of it were logged.
 *
 * @param key the names of the primary key's columns
 */
record TableMap(List<LoggedColumn> columns, Set<String> key) {
  private static final int SIGNEDNESS = 1;
  private static final int DEFAULT_CHARSET = 2;
  private static final int COLUMN_CHARSET = 3;
  private static final int COLUMN_NAME = 4;
  private static final int SET_MEMBERS = 5;
  private static final int ENUM_MEMBERS = 6;
  private static final int KEY = 8;
  private static final int KEY_WITH_PREFIXES = 9;
  private static final int MEMBERS_DEFAULT_CHARSET = 10;
  private static final int MEMBERS_COLUMN_CHARSET = 11;

  /** Reads the name, which follows the table's number and flags. */
  static TableName name(Bytes event) {
    String database = event.text(event.count(1));
    event.skip(1);
    String table = event.text(event.count(1));
    event.skip(1);
    return new TableName(database, table);
  }

  /** Reads what follows the name. Absent if a type is not known. */
  static Optional<TableMap> read(Bytes event, boolean mariaDb) {
    byte[] types = event.take(event.packed());
    Bytes metadata = event.slice(event.packed());
    List<LoggedColumn> columns = new ArrayList<>();
    for (byte type : types) {
      Optional<LoggedColumn> column = LoggedColumn.read(type & 0xFF, metadata);
      if (column.isEmpty()) {
        return Optional.empty();
      }
      columns.add(column.get());
    }
    event.bits(types.length);
    TableMap map = new TableMap(columns, new HashSet<>());
    while (event.remaining() > 0) {
      map.readField(event.count(1), event.slice(event.packed()), mariaDb);
    }
    return Optional.of(map);
  }

  private void readField(int field, Bytes value, boolean mariaDb) {
    switch (field) {
      case SIGNEDNESS -> {
        List<LoggedColumn> numeric = those(LoggedColumn::isNumeric);
        byte[] bits = value.take(value.remaining());
        for (int i = 0; i < numeric.size(); i++) {
          numeric.get(i).unsigned = (bits[i / 8] & (0x80 >> (i % 8))) != 0;
        }
      }
      case DEFAULT_CHARSET ->
          readDefaultCollation(value, those(column -> column.hasCollation(mariaDb)));
      case MEMBERS_DEFAULT_CHARSET -> readDefaultCollation(value, those(LoggedColumn::hasMembers));
      case COLUMN_CHARSET ->
          those(column -> column.hasCollation(mariaDb))
              .forEach(column -> column.collation = value.packed());
      case MEMBERS_COLUMN_CHARSET ->
          those(LoggedColumn::hasMembers).forEach(column -> column.collation = value.packed());
      case COLUMN_NAME ->
          columns.forEach(column -> column.name = Shapes.folded(value.text(value.packed())));
      case SET_MEMBERS -> readMembers(value, ColumnType.SET);
      case ENUM_MEMBERS -> readMembers(value, ColumnType.ENUM);
      case KEY, KEY_WITH_PREFIXES -> {
        while (value.remaining() > 0) {
          key.add(columns.get(value.packed()).name);
          if (field == KEY_WITH_PREFIXES) {
            value.packed();
          }
        }
      }
      default -> {
        // Such as a geometry's kind, on which no value depends.
      }
    }
  }

  /** One for all, and then the exceptions by their places. */
  private static void readDefaultCollation(Bytes value, List<LoggedColumn> textual) {
    int usual = value.packed();
    textual.forEach(column -> column.collation = usual);
    while (value.remaining() > 0) {
      LoggedColumn column = textual.get(value.packed());
      column.collation = value.packed();
    }
  }

  private void readMembers(Bytes value, ColumnType type) {
    for (LoggedColumn column : those(each -> each.type == type)) {
      for (int count = value.packed(); count > 0; count--) {
        column.members.add(value.take(value.packed()));
      }
    }
  }

  private List<LoggedColumn> those(Predicate<LoggedColumn> test) {
    return columns.stream().filter(test).toList();
  }
}
