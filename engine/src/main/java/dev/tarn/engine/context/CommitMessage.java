package dev.tarn.engine.context;

/** The statements of a transaction that changed something, as far as there is room for them. */
record CommitMessage(String text) {
  static final CommitMessage EMPTY = new CommitMessage("");

  private static final int MAX_LENGTH = 1000;

  CommitMessage followedBy(String sql) {
    if (text.length() >= MAX_LENGTH) {
      return this;
    }
    StringBuilder message = new StringBuilder(text).append(text.isEmpty() ? "" : "; ");
    int room = Math.max(0, MAX_LENGTH - message.length());
    sql.codePoints().limit(room).forEach(message::appendCodePoint);
    message.append(sql.codePointCount(0, sql.length()) > room ? "…" : "");
    return new CommitMessage(message.toString());
  }
}
