package dev.tarn.catalog.access;

import java.util.Optional;

/** What a grant on a column binds to. It means the same column on every branch and in the past. */
public sealed interface ColumnKey {
  /** A table's column, by the id that outlives renames and is never given out again. */
  record Field(int id) implements ColumnKey {}

  /** A view's column. Replacing the view can give it another place, but not another name. */
  record Named(String name) implements ColumnKey {}

  /** The text under which a column is stored. It is empty for a whole object. */
  static String encode(Optional<ColumnKey> column) {
    return column
        .map(key -> key instanceof Field field ? "#" + field.id() : ":" + ((Named) key).name())
        .orElse("");
  }

  static Optional<ColumnKey> decode(String text) {
    if (text.isEmpty()) {
      return Optional.empty();
    }
    String rest = text.substring(1);
    return Optional.of(text.startsWith("#") ? new Field(Integer.parseInt(rest)) : new Named(rest));
  }
}
