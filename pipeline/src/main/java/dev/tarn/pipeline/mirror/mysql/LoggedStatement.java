package dev.tarn.pipeline.mirror.mysql;

import java.util.Optional;

/**
 * A statement in the log.
 *
 * @param database the session's, or empty
 */
record LoggedStatement(String database, Words.Mode mode, Words words) {
  private static final int FLAGS = 0;
  private static final int SQL_MODE = 1;
  private static final int AUTO_INCREMENT = 3;
  private static final int CHARSETS = 4;
  private static final int CATALOG = 6;
  private static final int LOAD_FIELDS = 13;

  static LoggedStatement of(LogEvent event, Charsets charsets, boolean mariaDb) {
    Bytes body = event.body();
    body.skip(8);
    int databaseLength = body.count(1);
    body.skip(2);
    int statusLength = body.count(2);
    body.skip(event.kind() == LogEvent.Kind.LOAD_QUERY ? LOAD_FIELDS : 0);
    Bytes status = body.slice(statusLength);
    Words.Mode mode = Words.Mode.DEFAULT;
    int collation = Charsets.BINARY;
    // Servers write these first, and in this order.
    while (status.remaining() > 0) {
      switch (status.count(1)) {
        case FLAGS, AUTO_INCREMENT -> status.skip(4);
        case SQL_MODE -> mode = new Words.Mode(status.number(8), mariaDb);
        case CATALOG -> status.skip(status.count(1));
        case CHARSETS -> collation = status.slice(status.remaining()).count(2);
        default -> status.skip(status.remaining());
      }
    }
    String database = body.text(databaseLength);
    body.skip(1);
    Words words = Words.of(charsets.of(collation).apply(body.take(body.remaining())), mode);
    if (words.accept("set", "statement")) {
      // It may set another mode, so the statement is not taken to be strict.
      mode = mode.lenient();
      words.skipPast("for");
    }
    return new LoggedStatement(database, mode, words);
  }

  /** If it is an ALTER TABLE, this steps up to its clauses. */
  Optional<TableName> alteredTable() {
    if (!words.accept("alter")) {
      return Optional.empty();
    }
    words.skipAny("online", "ignore");
    if (!words.accept("table")) {
      return Optional.empty();
    }
    words.accept("if", "exists");
    TableName name = words.table(database);
    if (words.accept("wait")) {
      words.next();
    }
    words.accept("nowait");
    return Optional.of(name);
  }
}
